// The menus of column roles in the preview. Each only writes the reading options, which are what is sent.
const LISTED = /\s*"(?:[^"]|"")*"|[^,]+/g;

function quoted(name) {
  return /[",]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name;
}

function listed(text) {
  return (text.match(LISTED) ?? []).map((part) => part.trim()).filter(Boolean);
}

// The options that give a column a new role. `current(option)` is an option's present value.
function optionsForRole(name, before, role, current) {
  const others = (option) => listed(current(option)).filter((part) => part !== quoted(name));
  const features = others("feature_columns");
  const metadata = others("metadata_columns");
  if (role === "feature") features.push(...(features.length ? [] : ["auto"]), quoted(name));
  if (role === "metadata") metadata.push(quoted(name));
  const options = { feature_columns: features.join(", ").replace(/^auto$/, ""), metadata_columns: metadata.join(", ") };
  for (const single of ["id", "label"]) {
    if (role === single || before === single) options[`${single}_column`] = role === single ? name : "none";
  }
  return options;
}
