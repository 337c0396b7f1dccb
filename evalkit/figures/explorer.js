const view = root.querySelector(".evalkit-explorer");
const sliders = [...view.querySelectorAll("input")];
const image = view.querySelector("img");

// Show the frame at these positions of the sliders. A slider's values may depend on those above it.
function show(positionAmong) {
  let frames = data.frames;
  sliders.forEach((slider, number) => {
    const values = [...new Set(frames.map(frame => frame.values[number]))];
    const position = Math.min(positionAmong(values, number), values.length - 1);
    slider.max = values.length - 1;
    slider.value = position;
    slider.setAttribute("aria-valuetext", values[position]);
    slider.nextElementSibling.textContent = values[position];
    frames = frames.filter(frame => frame.values[number] === values[position]);
  });
  image.src = frames[0].src;
  image.alt = frames[0].alt;
}

view.addEventListener("input", () => show((_, number) => sliders[number].valueAsNumber));
// A screen reader describes the figure when the slider is released, not at each step of a drag.
view.addEventListener("change", () => (view.querySelector("p").textContent = image.alt));
show((values, number) => values.indexOf(data.frames[data.start].values[number]));
