// The browser's half of pages/_worklists/.
(() => {
  const grid = () => dash_ag_grid.getApiAsync("worklist-grid");

  let opened = {};

  // A half-written note outlasts closing the card, but not opening another patient's.
  function mayLeaveNote() {
    const unsaved = dash_component_api.getLayout("card-note")?.props.value?.trim();
    return !unsaved || confirm("Your note on the last patient has not been added. Leave it?");
  }

  // False if the list has no such row.
  async function openRow(place) {
    const api = await grid();
    const row = api.getDisplayedRowAtIndex(place)?.data;
    if (!row) return false;
    if (row.id !== opened.id && !mayLeaveNote()) return true;
    api.paginationGoToPage(Math.floor(place / api.paginationGetPageSize()));
    opened = { place, id: row.id };
    dash_clientside.set_props("card-open", { data: { case: row.id, at: Date.now() } });
    return true;
  }

  function openCard({ target }) {
    const cell = target.closest?.("#worklist-grid .ag-cell:not([col-id$=SelectionColumn])");
    if (cell && !String(getSelection())) openRow(Number(cell.closest(".ag-row").getAttribute("row-index")));
  }

  async function openNext() {
    // A case that was just closed has left the list, and the next one now has its place.
    const stayed = (await grid()).getDisplayedRowAtIndex(opened.place)?.data?.id === opened.id;
    if (!(await openRow(opened.place + stayed))) dash_clientside.set_props("card", { is_open: false });
  }

  // The drawer is a dialog, which needs a name, and the component takes none.
  document.addEventListener("focusin", ({ target }) => {
    target.closest?.("#card")?.setAttribute("aria-label", "Patient’s card");
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    if (event.target.id === "card-note" && (event.ctrlKey || event.metaKey)) {
      document.getElementById("card-add-note").click();
    } else openCard(event);
  });
  document.addEventListener("click", (event) => {
    if (event.target.closest("[data-print]")) print();
    else if (event.target.closest("#card [data-next]")) openNext();
    // The button is disabled while the note is saved, and would drop the focus.
    else if (event.target.closest("#card-add-note")) document.getElementById("card-note").focus();
    else openCard(event);
  });

  // On a narrow screen these columns make way in turn, so that who, why and status always show.
  const MAKE_WAY = ["listed", "latest_note", "risk", "owner"];
  const TICK_BOXES_AND_SCROLL_BAR = 60;

  async function fitColumns() {
    const frame = document.getElementById("worklist-grid");
    if (!frame) return;
    const api = await grid();
    let spare = frame.clientWidth - TICK_BOXES_AND_SCROLL_BAR;
    for (const column of api.getColumns()) spare -= column.getMinWidth();
    for (const column of MAKE_WAY.map((name) => api.getColumn(name)).filter(Boolean)) {
      api.setColumnsVisible([column], spare >= 0);
      if (spare < 0) spare += column.getMinWidth();
    }
  }
  addEventListener("resize", fitColumns);

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.worklists = {
    fitColumns: () => void fitColumns(),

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
