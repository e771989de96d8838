// A form with data-confirm asks first.
document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// An element with data-poll shows what that address returns, for as long as something in it has data-waiting.
// The answer 205 means that the whole page is out of date.
async function poll(element) {
  const started = Date.now();
  let shown = "";
  while (element.isConnected && element.querySelector("[data-waiting]")) {
    await new Promise((resolve) => setTimeout(resolve, Date.now() - started < 10000 ? 100 : 1000));
    const response = await fetch(element.dataset.poll).catch(() => null);
    document.getElementById("offline")?.toggleAttribute("hidden", Boolean(response));
    if (response?.status === 205 || response?.status === 404) return showOutcome().catch(() => location.reload());
    if (!response?.ok) continue;
    const html = await response.text();
    if (html !== shown) element.innerHTML = shown = html;
  }
}
document.querySelectorAll("[data-poll]").forEach(poll);

// A result is put around the dashboard that waited in this page, since a reload would start its scripts again.
async function showOutcome() {
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const dashboard = document.querySelector("#dashboard[hidden]");
  if (!dashboard || !page.querySelector("#dashboard:not([hidden])")) return location.reload();
  document.getElementById("main").className = page.getElementById("main").className;
  for (const part of document.querySelectorAll("[data-swap]")) part.replaceWith(page.getElementById(part.id));
  dashboard.hidden = false;
  dashboard.dispatchEvent(new Event("shown"));
  document.getElementById("finding").focus(); // so that a screen reader says it
  document.querySelectorAll("[data-poll]").forEach(poll);
}

// A form with data-into is sent without leaving the page, and its answer goes into the element that it names.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.into) return;
  event.preventDefault();
  const request = { method: "POST", body: new FormData(form), headers: { "X-Requested-With": "XMLHttpRequest" } };
  const response = await fetch(form.action, request).catch(() => null);
  if (!response?.ok) return form.submit();
  const element = document.getElementById(form.dataset.into);
  const polling = element.querySelector("[data-waiting]");
  element.innerHTML = await response.text();
  if (!polling) poll(element);
});

// A button with data-copy copies the box that it names. Without HTTPS there is no clipboard, so it only selects.
for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => {
    const box = document.getElementById(button.dataset.copy);
    box.select();
    navigator.clipboard?.writeText(box.value).then(() => (button.textContent = "Copied"), () => {});
  });
}
