// The browser's half of pages/_settings.py. A control's change reaches the URL by way of the server,
// and nothing that the user types or clicks meanwhile may be lost or act on the old scenario.
window.dash_clientside = window.dash_clientside || {};

(() => {
  const LONGEST_HOLD_MS = 6000;
  let unanswered = [], sent = 0, holding = null, heldClick = null;

  function change(made) {
    unanswered = [...unanswered.filter(({ href }) => href === location.href), { ...made, href: location.href }];
    clearTimeout(holding);
    holding = setTimeout(release, LONGEST_HOLD_MS);
    dash_clientside.set_props("toast", { is_open: false });
    dash_clientside.set_props("change", { data: { changes: unanswered, number: ++sent } });
  }

  function release() {
    const click = heldClick;
    clearTimeout(holding);
    holding = heldClick = null;
    click?.();
  }

  // Leaving a box to click a link or a button commits the box, so the click waits for the new page.
  addEventListener("click", (event) => {
    const wanted = event.target.closest?.(":is(#chrome, .page) :is(a, button)");
    if (!holding || !wanted || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const { id, textContent } = wanted;
    const same = (each) => each.isConnected && each.id === id && each.textContent === textContent;
    heldClick = () => [wanted, ...document.querySelectorAll(wanted.tagName)].find(same)?.click();
  }, true);

  dash_clientside.settings = {
    change,

    // Sends a control's value to the server only when it differs from what the server showed.
    notice() {
      const { inputs_list: [inputs], states_list: [stores] } = dash_clientside.callback_context;
      const text = (value) => JSON.stringify(value ?? null);
      for (const { id, value } of inputs) {
        const store = stores.find((each) => each.id.shown === id.setting && each.id.label === id.label);
        if (store && text(value) !== text(store.value.shown)) {
          dash_clientside.set_props(store.id, { data: { ...store.value, shown: value } });
          change({ ...store.value, ...id, value });
        }
      }
    },

    // Each request repeats the unanswered changes, so only the last one's answer counts.
    answered({ number, url, refused }) {
      if (number !== sent) return;
      const stillHere = unanswered[0].href === location.href;
      unanswered = [];
      if (refused || !stillHere) heldClick = null;
      if (stillHere) dash_clientside.shell.go({ url: url ?? location.href });
    },

    drawn() {
      if (!unanswered.length) requestAnimationFrame(() => unanswered.length || release());
    },
  };
})();
