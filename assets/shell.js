// The browser's half of pages/_shell.py, _settings.py, _jobs.py and _grids.py.
window.dash_clientside = window.dash_clientside || {};

window.dash_clientside.shell = {
  // Sends a control's value to the server only when it differs from what the server showed.
  noticeChange() {
    const { inputs_list: [inputs], states_list: [stores] } = dash_clientside.callback_context;
    const text = (value) => JSON.stringify(value ?? null);
    for (const { id, value } of inputs) {
      const store = stores.find((each) => each.id.shown === id.setting && each.id.label === id.label);
      if (store && text(value) !== text(store.value.shown)) {
        dash_clientside.set_props(store.id, { data: { ...store.value, shown: value } });
        return dash_clientside.shell.change({ ...store.value, setting: id.setting, value });
      }
    }
  },

  change(change) {
    dash_clientside.set_props("change", { data: { ...change, at: Date.now() } });
  },

  go({ url }) {
    const target = new URL(url, location.href);
    if (target.href === location.href) {
      return dash_clientside.set_props("redraw", { data: { at: Date.now() } });
    }
    if (target.pathname !== location.pathname) scrollTo(0, 0);
    // As dcc.Link does.
    history.pushState({}, "", target);
    dispatchEvent(new CustomEvent("_dashprivate_pushstate"));
  },

  jobDone({ address }) {
    if (document.getElementById("waiting")?.dataset.address === address) {
      dash_clientside.set_props("redraw", { data: { address, at: Date.now() } });
    }
  },

  reloadGrid(_search, id) {
    dash_ag_grid.getApiAsync(id).then((grid) => grid.onFilterChanged());
  },
};

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-go-back]")) history.back();
  if (event.target.closest("[data-try-again]")) dash_clientside.shell.go({ url: location.href });
});
