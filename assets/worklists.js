// The browser's half of pages/_listing.py and _card.py.
(() => {
  const grid = () => dash_ag_grid.getApiAsync("worklist-grid");

  async function openCard({ target }) {
    const cell = target.closest?.("#worklist-grid .ag-cell:not([col-id$=SelectionColumn])");
    if (!cell || String(getSelection())) return;
    const place = Number(cell.closest(".ag-row").getAttribute("row-index"));
    const row = (await grid()).getDisplayedRowAtIndex(place)?.data;
    if (row) dash_clientside.set_props("card-open", { data: { case: row.id, at: Date.now() } });
  }

  // The drawer is a dialog, which needs a name, and the component takes none.
  document.addEventListener("focusin", ({ target }) => {
    target.closest?.("#card")?.setAttribute("aria-label", "Patient’s card");
  });
  document.addEventListener("keydown", (event) => event.key === "Enter" && openCard(event));
  document.addEventListener("click", (event) => {
    if (event.target.closest("[data-print]")) print();
    else openCard(event);
  });

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.worklists = {
    // Only the step that was clicked is sent, so a colleague's ticks are left alone.
    noticeTick(now, before) {
      if (!before) return;
      const step = [...now, ...before].find((each) => now.includes(each) !== before.includes(each));
      if (step === undefined) return;
      dash_clientside.set_props("card-done", { data: now });
      dash_clientside.set_props("card-tick", { data: { step, done: now.includes(step), at: Date.now() } });
    },

    // Ticks belong to places in the list, which other patients may now fill.
    fetchRowsAgain() {
      grid().then((api) => {
        api.deselectAll();
        api.refreshInfiniteCache();
      });
    },
  };
})();
