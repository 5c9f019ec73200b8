"use strict";
// Every string from the data becomes a text node or an attribute's value, and never markup.
const data = JSON.parse(document.getElementById("data").textContent);
const SVG = new Set(["svg", "g", "image", "polyline", "polygon", "circle", "rect", "text", "title"]);
const CAUSES = ["passed the goal", "stopped early", "wrong landmark", "lost", "collision", "timeout", "infrastructure"];
const SUCCESS_RADIUS = 20;

function make(tag, attributes = {}, ...children) {
  const element = SVG.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const card = (title, ...children) => make("section", { class: "card" }, make("h2", {}, title), children);
const percent = (rate) => (rate == null ? "" : `${(100 * rate).toFixed(1)}%`);
const colourOf = (drone) => (drone === "high" ? "var(--high)" : "var(--low)");
const until = (n, entries = []) => entries.filter((entry) => (entry.n ?? entry[0]) <= n);
const fill = (element, ...children) => element.replaceChildren(...make("div", {}, children).childNodes);

function table(head, rows, kind = "ruled") {
  const cell = (tag) => (value) => (value?.tagName === "TD" ? value : make(tag, {}, value));
  const row = (cells) => (cells.tagName ? cells : make("tr", {}, cells.map(cell("td"))));
  return make("table", { class: kind }, head && make("tr", {}, head.map(cell("th"))), rows.map(row));
}

function bar(from, to, mark) {
  const span = make("i", { style: `left:${100 * from}%;width:${100 * (to - from)}%` });
  return make("div", { class: "bar" }, span, mark != null && make("b", { style: `left:${100 * mark}%` }));
}

// The map. Its y axis points down, so north is -y.

function mapOf(flight) {
  const tracks = Object.entries(flight.tracks).sort(([a], [b]) => (a === "high" ? -1 : b === "high"));
  const places = [...tracks.flatMap(([, track]) => track.map((p) => p.slice(1))), ...(flight.reference ?? [])];
  const [xs, ys] = [0, 1].map((axis) => (places.length ? places.map((p) => p[axis]) : [0]));
  const middle = (values) => (Math.min(...values) + Math.max(...values)) / 2;
  const span = Math.max(...[xs, ys].map((v) => Math.max(...v) - Math.min(...v))) + 90;
  const [west, north, unit] = [middle(xs) - span / 2, middle(ys) + span / 2, span / 100];
  const line = (points, stroke, width, rest = {}) =>
    make("polyline", { points: points.map(([x, y]) => `${x},${-y}`).join(" "), stroke, "stroke-width": width, ...rest });
  const dot = ([x, y], r, rest) => make("circle", { cx: x, cy: -y, r, ...rest });
  const label = (x, y, text) => make("text", { x, y: -y, "font-size": 1.9 * unit, "stroke-width": 0.5 * unit }, text);
  const layer = (each, rest = {}) => {
    const [x, y, width, height] = each?.box ?? [];
    return each && make("image", { href: each.image, x, y: -y - height, width, height, preserveAspectRatio: "none", ...rest });
  };
  const fence = (flight.fence ?? []).flatMap((x, i, all) => (i % 2 ? [] : [[x, all[i + 1]]]));
  const scale = [1000, 500, 200, 100, 50, 20, 10].find((metres) => metres < span / 4);
  const corner = [west + 4 * unit, north - 96 * unit];
  const moving = make("g");
  const svg = make("svg", { class: "map", viewBox: `${west} ${-north} ${span} ${span}` },
    layer(flight.ground, { opacity: flight.maps ? 0.3 : 0.85 }), moving,
    (flight.landmarks ?? []).map(([x, y, name]) => label(x, y - 4 * unit, name)),
    line([corner, [corner[0] + scale, corner[1]]], "#fff", 2), label(corner[0] + scale / 2, corner[1] + unit, `${scale} m`));

  function show(n) {
    const plan = until(n, flight.plans).at(-1)?.points ?? [];
    fill(moving,
      layer(until(n, flight.maps).at(-1)), layer(until(n, flight.forecasts).at(-1)),
      line([...fence, ...fence.slice(0, 1)], "var(--bad)", 2, { "stroke-dasharray": "8 5" }),
      line(flight.reference ?? [], "#fff", 1.5, { "stroke-dasharray": "4 4" }),
      flight.goal && dot(flight.goal, SUCCESS_RADIUS, { fill: "#62d98422", stroke: "var(--good)", "stroke-width": 2 }),
      line(plan, "var(--plan)", 1.5), plan.map((point) => dot(point, 0.5 * unit, { fill: "var(--plan)" })),
      until(n, flight.detections).map((each) => dot(each.position, 0.7 * unit, { fill: "var(--bad)", class: "detection" })),
      tracks.map(([drone, track]) => {
        const flown = until(n, track), [, x, y, , yaw] = flown.at(-1) ?? track[0] ?? [0, 0, 0];
        const marker = yaw == null ? dot([x, y], unit, { fill: colourOf(drone) }) : make("polygon", {
          class: "drone", points: "2.2,0 -1.4,1.5 -0.6,0 -1.4,-1.5", fill: colourOf(drone), stroke: "#000",
          transform: `translate(${x} ${-y}) rotate(${(-yaw * 180) / Math.PI}) scale(${unit})`,
        });
        const path = (points, rest) => line(points.map((p) => p.slice(1)), colourOf(drone), 3, rest);
        return [path(track, { opacity: 0.35 }), path(flown), marker];
      }));
  }

  const keys = [
    ...tracks.map(([drone]) => [colourOf(drone), drone ? `${drone} drone` : "flown"]),
    flight.reference && ["#fff", "the expert's path"], flight.goal && ["var(--good)", `${SUCCESS_RADIUS} m from the goal`],
    flight.forecasts && ["rgb(255 90 0)", "where the pilot expects it"], flight.plans && ["var(--plan)", "plan"],
    flight.detections && ["var(--bad)", "detections"], fence.length && ["var(--bad)", "fence"],
  ].filter(Boolean);
  const legend = make("div", { class: "legend" }, keys.map(([colour, text]) => make("span", {}, make("i", { style: `background:${colour}` }), text)));
  return { element: card("Route, north up", svg, legend), show };
}

// One flight

function cameraOf(picture) {
  if (!picture) return make("p", { class: "dim" }, "No picture yet.");
  const [width, height] = picture.size, regions = picture.decision?.regions ?? [], most = Math.max(...regions);
  const [left, top, right, bottom] = picture.detection?.box ?? [];
  return make("svg", { class: "camera", viewBox: `0 0 ${width} ${height}` },
    make("image", { href: picture.image, width, height }),
    regions.map((share, i) => make("rect", {
      class: "region", x: ((i % 8) * width) / 8, y: (Math.floor(i / 8) * height) / 4, width: width / 8, height: height / 4,
      fill: `rgb(var(--heat) / ${(0.3 * share) / most})`, "stroke-width": 1 + (2 * share) / most,
      stroke: share > most / 4 ? "rgb(var(--heat))" : "#fff2",
    }, make("title", {}, percent(share)))),
    picture.detection && make("rect", {
      class: "box", x: left * width, y: top * height, width: (right - left) * width, height: (bottom - top) * height,
      fill: "none", stroke: "var(--bad)", "stroke-width": 2,
    }));
}

function latencyOf(flight, n) {
  const rows = Object.entries(flight.latency ?? {}).map(([node, times]) => {
    const sorted = times.map(([, ms]) => ms).sort((a, b) => a - b), most = sorted.at(-1) || 1;
    const points = times.map(([at, ms]) => `${at},${1 - ms / most}`).join(" ");
    const chart = make("svg", { viewBox: `0 -0.1 ${flight.end} 1.2`, preserveAspectRatio: "none", height: 18 },
      make("polyline", { points, stroke: "var(--dim)" }), make("polyline", { points: `${n},0 ${n},1`, stroke: "var(--low)" }));
    const figures = [until(n, times).at(-1)?.[1], sorted[sorted.length >> 1], most];
    return [node, make("td", { class: "left" }, chart), ...figures.map((ms) => ms?.toFixed(1))];
  });
  return table(["ms", "", "now", "median", "slowest"], rows, "compact");
}

function flightPage(flight, navigation) {
  const drones = Object.keys(flight.pictures ?? {}).sort().reverse(), map = mapOf(flight);
  const moments = [...(flight.pictures?.[drones[0]] ?? []), { n: flight.end ?? 0, t: flight.seconds ?? 0 }];
  const [words, side, clock] = [make("p", { class: "instruction" }), make("div"), make("output")];
  const slider = make("input", { type: "range", min: 0, max: moments.length - 1, value: 0, "aria-label": "time", input: show });
  const go = (place) => { slider.value = place; show(); };
  let timer;
  const play = make("button", { click() {
    timer = timer ? clearInterval(timer) : setInterval(() => {
      if (+slider.value === moments.length - 1 || !slider.isConnected) play.click(); else go(+slider.value + 1);
    }, 250);
    if (timer && +slider.value === moments.length - 1) go(0);
    play.textContent = timer ? "Pause" : "Play";
  } }, "Play");

  function show() {
    const { n, t } = moments[slider.value], shown = drones.map((drone) => until(n, flight.pictures[drone]).at(-1));
    const decision = shown[0]?.decision, weights = decision?.words ?? [], most = Math.max(...weights) || 1;
    const altitude = until(n, flight.tracks[drones[0]]).at(-1)?.[3];
    clock.value = [decision && `decision ${shown[0].number + 1}`, `${t.toFixed(2)} s`, altitude != null && `${altitude.toFixed(1)} m up`].filter(Boolean).join("  ·  ");
    fill(words, (flight.words ?? [flight.instruction]).map((word, i) =>
      [make("span", { style: `background:rgb(var(--heat) / ${(0.65 * (weights[i] ?? 0)) / most})` }, word), " "]));
    map.show(n);
    const chances = Object.entries(decision?.probabilities ?? {}).map(([action, chance]) =>
      make("tr", { class: action === decision.action ? "chosen" : "" },
        make("td", {}, action), make("td", { class: "left" }, bar(0, chance)), make("td", {}, percent(chance))));
    const events = (flight.events ?? []).map((event) =>
      make("tr", { class: `event ${event.alarm ? "bad" : ""} ${event.n > n ? "later" : ""}`, click: () => go(moments.findIndex((m) => m.n >= event.n)) },
        make("td", {}, `${event.t.toFixed(2)} s`), make("td", {}, event.drone), make("td", { class: "left" }, event.text)));
    const caption = (picture) => (picture?.decision ? ", and the 32 regions' attention" : picture?.detection ? `: a detection at ${percent(picture.detection.score)}` : "");
    fill(side,
      drones.map((drone, i) => card(`${drone} camera${caption(shown[i])}`, cameraOf(shown[i]))),
      chances.length > 0 && card("Action", table(null, chances, "compact")),
      !flight.pictures && card("No pictures", make("p", { class: "dim" }, "An evaluation keeps pictures only of its first failures.")));
    fill(below,
      events.length > 0 && card("Supervisor", make("div", { class: "scroll" }, table(null, events, "compact"))),
      Object.keys(flight.latency ?? {}).length > 0 && card("Latency", latencyOf(flight, n)));
  }

  const below = make("div", { class: "columns" });
  const verdict = flight.success == null ? null : flight.success ? ["good", "success"] : ["bad", flight.cause];
  const models = Object.entries(data.models ?? {}).map(([node, each]) => [node, make("td", { class: "left" }, each.runtime), each.weights?.slice(0, 16)]);
  show();
  return [
    make("header", {}, navigation, verdict && make("span", { class: `badge ${verdict[0]}` }, verdict[1]),
      make("span", { class: "dim" }, flight.outcome, flight.ne != null && `, ${flight.ne.toFixed(1)} m from the goal`)),
    card(moments[0].decision?.words.length ? "Instruction, and the words that history selected" : "Instruction", words),
    moments.length > 1 && make("div", { class: "card slider" }, play, slider, clock),
    make("div", { class: "columns" }, map.element, side), below,
    models.length > 0 && card("Models, and their weights' SHA-256", table(null, models, "compact")),
  ];
}

// Evaluations

const PROTOCOLS = ["strict", "openfly", "aerialvln", "hal13k"];

function evaluationPage(runs) {
  const first = runs[0].strict.summary, interval = (s) => `${percent(s.sr_interval[0])} to ${percent(s.sr_interval[1])}`;
  const rate = (s) => (s ? [percent(s.sr), make("td", { class: "left" }, bar(...s.sr_interval, s.sr)), interval(s)] : ["", "", ""]);
  const share = (value) => (value == null ? "" : percent(value));
  const extras = Object.entries({ spl: "SPL", sst: "SST", ndtw: "nDTW", sdtw: "SDTW" })
    .filter(([key]) => runs.some((run) => PROTOCOLS.some((name) => run[name]?.summary[key] != null)));
  const row = (name, s) => [name, s.episodes, ...rate(s), ...[s.osr, ...extras.map(([key]) => s[key]), s.collision_rate].map(share), `${s.ne.toFixed(1)} m`];
  const about = (run, name) => [run.agent !== "model" && run.agent, run.control, name].filter(Boolean).map((text) => ` (${text})`).join("");
  const rows = runs.flatMap((run) => PROTOCOLS.filter((name) => run[name]).flatMap((name) => [
    row(run.name + about(run, name), run[name].summary),
    ...Object.entries(run[name].kinds ?? {}).map(([kind, s]) => row(`… ${kind.replace("_", " ")}`, s)),
    ...run.controls.filter((control) => control[name]).map((control) => row(`… control: ${control.control}`, control[name].summary)),
    row("… always stop", run[name].always_stop),
  ]));
  const link = (r, flight) => make("a", { href: `#${r}/${runs[r].flights.indexOf(flight)}` }, flight.title);
  const list = (r, flights) => make("div", { class: "scroll" }, table(null, flights.map((flight) =>
    [link(r, flight), make("td", { class: "left" }, flight.instruction), `${flight.ne.toFixed(0)} m`])));
  const failures = (run, r) => card(`${runs.length > 1 ? run.name + ": " : ""}flights by cause`, [...CAUSES, ""].map((cause) => {
    const flights = run.flights.filter((flight) => flight.cause === cause), open = cause && flights.length && flights.length <= 8;
    return make("details", open ? { open: "" } : {},
      make("summary", { class: !flights.length ? "dim" : cause ? "bad" : "good" }, `${cause || "success"}: ${flights.length}`), list(r, flights));
  }));
  const titled = runs.map((run) => new Map(run.flights.map((flight) => [flight.title, flight])));
  const changed = [...titled[0].keys()].map((title) => titled.map((flights) => flights.get(title)))
    .filter((each) => each.every(Boolean) && new Set(each.map((flight) => flight.success)).size > 1);
  const scenes = [...new Set(runs.flatMap((run) => Object.keys(run.scenes)))];
  const tile = (title, value, note) => card(title, make("strong", {}, value), make("span", { class: "dim" }, note));
  return [
    make("header", {}, make("h1", {}, data.title), make("span", { class: "dim" }, `strict unless a row says otherwise; intervals are Wilson's, at 95%`)),
    runs.length === 1 && make("div", { class: "tiles" },
      tile("Success", percent(first.sr), interval(first)), tile("Ever near the goal", percent(first.osr), "OSR"),
      tile("Path efficiency", percent(first.spl), "SPL"), tile("Collisions", percent(first.collision_rate), `${first.vetoes} vetoes`),
      tile("Final distance", `${first.ne.toFixed(1)} m`, `over ${first.episodes} episodes`)),
    card("Metrics", table(["", "episodes", "SR", "", "interval", "OSR", ...extras.map(([, title]) => title), "collisions", "NE"], rows),
      runs.every((run) => !run.controls.length && !run.control) && make("p", { class: "dim" }, "No controls were flown; `vln eval --controls` adds them.")),
    make("div", { class: "columns" }, runs.map(failures)),
    runs.length > 1 && card(`Episodes that only some runs solve: ${changed.length}`, table(runs.flatMap((run) => [run.name, ""]),
      changed.map((each) => each.flatMap((flight, r) => [link(r, flight), make("td", { class: `left ${flight.success ? "good" : "bad"}`, style: `width:${100 / runs.length}%` }, flight.cause || "success")])))),
    card("By scene", make("div", { class: "scroll" }, table(["", ...runs.flatMap((run) => [runs.length > 1 ? run.name : "SR", "", "interval"])],
      scenes.map((scene) => [scene, ...runs.flatMap((run) => rate(run.strict.scenes[scene]))])))),
  ];
}

function route() {
  const [r, f] = location.hash.slice(1).split("/").map((part) => parseInt(part));
  let page;
  if (data.runs) {
    const flight = data.runs[r]?.flights[f];
    page = flight ? flightPage(flight, [make("a", { href: "#" }, `← ${data.runs[r].name}`), make("h1", {}, flight.title)]) : evaluationPage(data.runs);
  } else {
    const place = data.flights[r] ? r : 0;
    const choice = make("select", { change: () => (location.hash = choice.value), "aria-label": "mission" },
      data.flights.map((flight, i) => make("option", i === place ? { value: i, selected: "" } : { value: i }, `${flight.title}: ${flight.outcome}`)));
    page = flightPage(data.flights[place], [make("h1", {}, data.title), data.flights.length > 1 && choice]);
  }
  fill(main, data.notes.map((note) => make("p", { class: "card bad" }, note)), page);
  scrollTo(0, 0);
}

const main = document.body.appendChild(make("main"));
document.title = data.title;
addEventListener("hashchange", route);
route();
