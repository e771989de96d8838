// What cannot wait for the server, or is too large to send to it. The callbacks are registered in analyses/dashboard/.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});
  const plot = () => document.querySelector("#map .js-plotly-plot");
  const grid = () => window.dash_ag_grid.getApiAsync("records");
  const hiddenSeries = () => plot().data.filter((trace) => trace.visible === "legendonly" && trace.legendgroup).map((trace) => trace.legendgroup);
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  let shiftHeld = false;
  let listed = { outlines: [], search: "" };

  dash.dashboard = {
    // The dashboard of an unfinished analysis is hidden, until site.js shows it.
    page() {
      const dashboard = document.getElementById("dashboard");
      const page = () => ({ ...dashboard.dataset, narrow: window.innerWidth < 768 });
      dashboard.addEventListener("shown", () => dash.set_props("page", { data: page() }));
      return dashboard.hidden ? dash.no_update : page();
    },

    // The evidence, and the panels about the map, let the map be drawn first.
    settle() {
      const open = () => {
        dash.set_props("settled", { data: true });
        dash.set_props("tab", { data: document.querySelector("#tabs [aria-selected=true]").value });
      };
      (window.requestIdleCallback ?? setTimeout)(open, { timeout: 2000 });
      return dash.no_update;
    },

    // A new figure keeps the zoom, tool and hidden groups of the old. Plotly's uirevision loses them after a lasso.
    show(figure) {
      if (!figure) return dash.no_update;
      const { data, layout } = structuredClone(figure);
      const shown = [{ data, layout }, { height: layout.meta.height }];
      const before = plot()?.layout;
      if (!before?.meta) return shown;
      if (before.meta.frame === layout.meta.frame && layout.scene) {
        layout.scene.camera = before.scene.camera;
      } else if (before.meta.frame === layout.meta.frame) {
        for (const axis of ["xaxis", "yaxis"]) {
          if (!before[axis].autorange) Object.assign(layout[axis], { range: [...before[axis].range], autorange: false });
        }
      }
      if (!before.scene && !layout.scene) layout.dragmode = before.dragmode;
      const hidden = before.meta.colours === layout.meta.colours ? hiddenSeries() : [];
      for (const trace of data) if (hidden.includes(trace.legendgroup)) trace.visible = "legendonly";
      return shown;
    },

    outlines(selected, view, outlines) {
      const { lassoPoints: lasso, range: box } = selected || {};
      if (!lasso && !box) return dash.no_update;
      const corners = lasso
        ? lasso.x.map((x, place) => [x, lasso.y[place]])
        : [[0, 0], [0, 1], [1, 1], [1, 0]].map(([across, up]) => [box.x[across], box.y[up]]);
      if (corners.length < 3) return dash.no_update;
      grid().then((api) => api.deselectAll());
      return [...(shiftHeld ? outlines : []), { view: JSON.parse(view), corners, hidden: hiddenSeries() }];
    },

    selection(outlines, search, filterModel, ticked, before) {
      const selection = {
        outlines,
        search: search || "",
        filters: Object.entries(filterModel || {}).map(([column, test]) => ({ column, ...test })),
        ticked: (ticked || []).map((record) => record.row),
      };
      return same(selection, before) ? dash.no_update : selection;
    },

    async relist({ outlines, search }) {
      if (same({ outlines, search }, listed)) return;
      listed = { outlines, search };
      const api = await grid();
      if (api.getDisplayedRowCount()) api.ensureIndexVisible(0);
      api.purgeInfiniteCache();
    },

    async clear() {
      const api = await grid();
      api.deselectAll();
      api.setFilterModel(null);
      dash.set_props("outlines", { data: [] });
      return "";
    },

    clicked(click) {
      const row = click?.points[0]?.customdata;
      return Number.isInteger(row) ? { row } : dash.no_update;
    },

    // Only a map that leaves out covered points has more to show when zoomed.
    zoomed(change, before) {
      const { layout } = plot();
      if (!/[xy]axis\.range/.test(Object.keys(change || {})) || !(layout.meta?.thinned || before)) return dash.no_update;
      const ends = (axis) => [...axis.range].sort((a, b) => a - b);
      return { frame: layout.meta.frame, window: [...ends(layout.xaxis), ...ends(layout.yaxis)] };
    },

    async showRow(place) {
      if (!place) return;
      const { row, index } = place;
      const api = await grid();
      api.setGridOption("context", { row });
      if (index !== null && index < api.getDisplayedRowCount()) api.ensureIndexVisible(index);
      api.forEachNode((node) => node.data && node.updateData(node.data));
    },

    fillForms(selection, label, kept) {
      const ready = Object.values(selection).some((part) => part.length) && Boolean(label?.trim());
      const text = JSON.stringify(selection);
      return [text, text, !ready, !ready && kept === "[]"];
    },

    keepLabel(keeps, discards, selection, label, kept) {
      if (dash.callback_context.triggered_id === "discard") return ["[]", dash.no_update];
      return [JSON.stringify([...JSON.parse(kept), { selection, label }]), ""];
    },
  };

  window.dashAgGridFunctions = {
    shortNumber(value) {
      if (typeof value !== "number") return value;
      const size = Math.abs(value);
      return size && size < 0.001 ? value.toExponential(2) : value.toFixed(size < 100 ? 3 : 1);
    },
  };

  function openRecord(link) {
    if (!link.textContent) return;
    dash.set_props("focus", { data: { id: link.textContent } });
    const details = document.getElementById("details");
    // The link that has the focus is about to be replaced.
    if (details.contains(link)) details.focus({ preventScroll: true });
    const { top } = details.getBoundingClientRect();
    if (top < 0 || top > window.innerHeight - 200) details.scrollIntoView({ block: "center" });
  }

  function openTab(tab) {
    for (const other of tab.parentNode.children) {
      other.setAttribute("aria-selected", other === tab);
      other.tabIndex = other === tab ? 0 : -1;
    }
    tab.focus();
    dash.set_props("tab", { data: tab.value });
  }

  // Dash itself tells only the console when a callback fails.
  const send = window.fetch.bind(window);
  window.fetch = (address, options) => {
    const answer = send(address, options);
    if (String(address).includes("_dash-update-component")) {
      const warn = () => (document.getElementById("dashboard-failed").hidden = false);
      answer.then(({ ok }) => ok || warn(), warn);
    }
    return answer;
  };

  function on(type, selector, act) {
    const listener = (event) => {
      const element = event.target.closest(selector);
      if (element) act(element, event);
    };
    document.getElementById("dashboard").addEventListener(type, listener, true);
  }

  on("click", ".record-link", openRecord);
  on("keydown", ".ag-cell.record-link", (cell, { key }) => key === "Enter" && openRecord(cell));
  on("click", "[role=tab]", openTab);
  on("keydown", "[role=tab]", (tab, { key }) => {
    const next = { ArrowLeft: tab.previousSibling, ArrowRight: tab.nextSibling }[key];
    if (next) openTab(next);
  });
  on("input", ".control select", (menu) => dash.set_props(menu.id, { value: menu.value }));
  on("click", ".tick", (tick) => dash.set_props(tick.id, { "aria-checked": String(tick.ariaChecked !== "true") }));
  on("pointerdown", "#map", (map, event) => (shiftHeld = event.shiftKey));
})();
