// The page has shortcuts of its own: in JupyterLab, a digit would turn the cell into a heading.
// So it sees only the keys that run a cell, save the notebook or leave the control.
root.addEventListener("keydown", event => {
  const isCommand = event.ctrlKey || event.metaKey || event.key === "Escape";
  const runsCell = event.key === "Enter" && event.shiftKey;
  if (!isCommand && !runsCell) event.stopPropagation();
});
