const form = root.querySelector("form");
const fields = form.querySelector("fieldset");
const result = form.querySelector(".evalkit-result");
const answer = form.elements.choice || form.querySelector("input");

// The answer is kept while the browser tab is open, so that running the cell again does not hide
// the explanation. A sandboxed frame has no storage, and the form works without it.
const key = `evalkit-prediction-${form.dataset.key}`;
const withStorage = use => {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
};

function reveal() {
  const value = Number(answer.value);
  const replies = [...result.querySelectorAll(".evalkit-reply")];
  const own = replies.find(({ dataset }) => +dataset.low <= value && value <= +dataset.high);
  for (const reply of replies) reply.hidden = reply !== own;
  fields.disabled = true;
  result.hidden = false;
}

// Enter in a field also clicks this button. A sandboxed frame may not allow a "submit" event.
fields.querySelector("button").addEventListener("click", event => {
  event.preventDefault();
  if (!form.reportValidity()) return;
  withStorage(storage => storage.setItem(key, answer.value));
  reveal();
  result.focus();
});

form.addEventListener("reset", () => {
  withStorage(storage => storage.removeItem(key));
  fields.disabled = false;
  fields.querySelector("input").focus();
  result.hidden = true;
});

const earlier = withStorage(storage => storage.getItem(key));
if (earlier !== null) {
  answer.value = earlier;
  reveal();
}
