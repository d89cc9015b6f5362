for (const walk of document.querySelectorAll(".walk")) {
  const { truth, estimates, fixes, rooms, views } = JSON.parse(walk.querySelector("script").textContent);
  const slider = walk.querySelector("input"), rows = [...walk.querySelectorAll(".cues tbody tr")];

  const mark = (selector, point) => {
    const circle = walk.querySelector(selector);
    circle.setAttribute("visibility", point ? "visible" : "hidden");
    if (point) { circle.setAttribute("cx", point[1]); circle.setAttribute("cy", point[2]); }
    return circle;
  };

  const show = () => {
    const t = slider.valueAsNumber, latest = path => path.findLast(point => point[0] <= t);
    const real = latest(truth), estimate = latest(estimates), row = rows.findLast(row => row.dataset.t <= t);
    mark(".now-truth", real);
    mark(".now-estimate", estimate);
    mark(".now-doubt", estimate).setAttribute("r", estimate ? 2 * estimate[3] : 0);
    const words = [`${t.toFixed(1)} seconds.`];
    if (estimate) {
      const [, x, y, sigma, sure] = estimate;
      words.push(`${sure ? "At" : "Not sure; perhaps at"} x ${x.toFixed(1)}, y ${(-y).toFixed(1)}${sigma ? `, give or take ${sigma.toFixed(2)} m` : ""}.`);
      if (real) words.push(`True error ${Math.hypot(x - real[1], y - real[2]).toFixed(2)} m.`);
    } else words.push("Position not known.");
    const room = rooms.find(([start, end]) => start <= t && t <= end)?.[2], fix = fixes.findLast(time => time <= t);
    if (room) words.push(`In ${room}.`);
    if (fix !== undefined) words.push(`Last camera fix ${(t - fix).toFixed(1)} seconds ago.`);
    if (views.length) walk.querySelector(".view").src = (latest(views) ?? views[0])[1];
    walk.querySelector("[aria-current]")?.removeAttribute("aria-current");
    if (row) {
      row.setAttribute("aria-current", "true");
      walk.querySelector(".cues").scrollTop = row.offsetTop - 150;
      words.push(`Last cue: ${row.cells[2].textContent || `vibration, ${row.cells[3].textContent}.`}`);
    }
    slider.setAttribute("aria-valuetext", walk.querySelector(".now").textContent = words.join(" "));
  };

  const goTo = t => { slider.value = t; show(); };
  slider.addEventListener("input", show);
  // Arrows move by a second; Page Up and Page Down move from cue to cue.
  slider.addEventListener("keydown", event => {
    const t = slider.valueAsNumber, times = rows.map(row => Number(row.dataset.t));
    const target = {
      ArrowRight: t + 1, ArrowUp: t + 1, ArrowLeft: t - 1, ArrowDown: t - 1,
      PageUp: times.find(time => time > t), PageDown: times.findLast(time => time < t),
    }[event.key];
    if (target !== undefined && !event.altKey) { event.preventDefault(); goTo(target); }
  });
  for (const row of rows) row.addEventListener("click", () => goTo(row.dataset.t));
  show();
}
