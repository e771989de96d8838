// The home page's form. It works without this script, which adds dropping, the instant preview, and sending
// without leaving the page, so that a refusal loses nothing.
const form = document.getElementById("upload");
const feedback = document.getElementById("feedback");
const busy = document.getElementById("busy");
const pickers = [...form.querySelectorAll("input[type=file]")];
const beforeAnswers = new Map();
let request = null;
let running = false;
let typing = null;

function refuse(text) {
  const alert = Object.assign(document.createElement("div"), { className: "alert alert-danger", textContent: text });
  alert.setAttribute("role", "alert");
  feedback.replaceChildren(alert);
}

function hasSequences() {
  return form.elements.sequences.files.length || form.elements.pasted.value.trim() ||
    form.querySelector(":is(#chosen-sequences, #earlier-sequences) :checked");
}

// Takes from the answer only the parts marked data-swap, and leaves what is being typed.
function show(page) {
  const focused = document.activeElement;
  const method = form.elements["method"].value;
  const roles = document.getElementById("roles");
  if (roles?.open) page.getElementById("roles")?.setAttribute("open", "");
  const scrolled = roles?.querySelector(".roles").scrollTop;
  for (const part of form.querySelectorAll("[data-swap]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && fresh.innerHTML !== part.innerHTML) part.replaceChildren(...fresh.childNodes);
  }
  form.elements["method"].value = method; // its options may have been replaced
  form.querySelector(".roles")?.scrollTo(0, scrolled ?? 0);
  for (const picker of pickers) {
    if (!form.querySelector(`#chosen-${picker.name} [data-unstored]`)) picker.value = ""; // now ticked below it
  }
  for (const field of form.querySelectorAll(".form-control, .form-select")) {
    const faulty = Boolean(document.getElementById(`${field.id}_error`)?.textContent);
    field.classList.toggle("is-invalid", faulty);
    field.setAttribute("aria-invalid", faulty);
    if (faulty) field.closest("details")?.setAttribute("open", "");
  }
  if (!focused.isConnected) (document.getElementById(focused.id) ?? feedback).focus({ preventScroll: true });
}

function send(run) {
  if (running) return;
  clearTimeout(typing);
  request?.abort();
  busy.textContent = "";
  const limit = Number(form.dataset.maxBytes);
  if (pickers.flatMap((picker) => [...picker.files]).reduce((sum, file) => sum + file.size, 0) > limit) {
    return refuse(`These files are past the limit of ${limit.toLocaleString("en")} bytes. Use fewer or smaller files.`);
  }
  const body = new FormData(form);
  if (!run) body.set("preview", "1");
  running = run;
  busy.textContent = "Reading…";
  request = new XMLHttpRequest(); // fetch cannot tell how far an upload is
  request.open("POST", form.action);
  request.setRequestHeader("X-Requested-With", "XMLHttpRequest");
  request.responseType = "document";
  request.upload.onprogress = ({ loaded, total }) => {
    busy.textContent = loaded < total ? `Uploading, ${Math.floor((100 * loaded) / total)}%` : "Reading…";
  };
  request.onload = request.onerror = () => {
    if (request.status === 201) return location.assign(request.getResponseHeader("Location"));
    running = false;
    busy.textContent = "";
    if (request.status === 200) show(request.response);
    else refuse(request.response?.querySelector("main p")?.textContent ??
      "The files could not be sent. Check that BioKlust is running, and choose again any file that you have changed.");
    if (run) feedback.scrollIntoView({ block: "nearest" });
  };
  request.send(body);
}

function preview() {
  if (hasSequences()) return send(false);
  if (running) return;
  request?.abort();
  busy.textContent = "";
  feedback.replaceChildren();
}

// An answer was about the files that raised the question, and might silently misread others.
function forgetAnswers() {
  for (const [option, value] of beforeAnswers) option.value = value;
  beforeAnswers.clear();
}

function answer(name, value) {
  const option = form.elements[name];
  if (!beforeAnswers.has(option)) beforeAnswers.set(option, option.value);
  option.value = value;
}

function showMethod() {
  for (const part of form.querySelectorAll("[data-method]")) part.hidden = part.dataset.method !== form.elements["method"].value;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.submitter?.name !== "preview");
});

form.addEventListener("change", ({ target }) => {
  if (target.dataset.answers) answer(target.dataset.answers, target.value);
  else if (target.dataset.column) {
    const current = (option) => form.elements[`read-${option}`].value;
    const options = optionsForRole(target.dataset.column, target.dataset.role, target.value, current);
    for (const [option, value] of Object.entries(options)) answer(`read-${option}`, value);
  } else if (target.closest(".drop")) forgetAnswers();
  else beforeAnswers.delete(target);
  if (target.checked && target.closest("#earlier-labels")) { // one label file at a time
    form.elements.labels.value = "";
    for (const box of form.querySelectorAll(":is(#chosen-labels, #earlier-labels) :checked")) box.checked = box === target;
  }
  showMethod();
  // Not on leaving a text box: the preview would move the Run button from under the pointer.
  if (target.matches("select, [type=file], [type=checkbox], [type=radio]")) preview();
});

form.addEventListener("input", ({ target }) => {
  if (!target.matches("textarea, #reading input")) return;
  clearTimeout(typing);
  typing = setTimeout(preview, 600);
});

for (const picker of pickers) {
  const zone = picker.closest(".drop");
  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", ({ dataTransfer }) => {
    zone.classList.remove("over");
    if (!dataTransfer.files.length) return;
    if (!picker.multiple && dataTransfer.files.length > 1) return refuse("An analysis takes one label file.");
    const files = new DataTransfer();
    const inFlight = picker.multiple && busy.textContent ? picker.files : []; // dropped a moment ago, not yet stored
    for (const file of [...inFlight, ...dataTransfer.files]) files.items.add(file);
    picker.files = files.files;
    picker.dispatchEvent(new Event("change", { bubbles: true }));
  });
}
// A file dropped beside its box would replace the page.
for (const type of ["dragover", "drop"]) {
  document.addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}

addEventListener("pageshow", () => {
  running = false;
  busy.textContent = "";
  showMethod();
  if (!feedback.children.length) preview(); // files that were ticked in the file list
});
