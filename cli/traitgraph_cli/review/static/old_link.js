// Runs in the refusal of an address whose token is not the present one, and goes on if this browser has a newer one.
const [newest, ...earlier] = JSON.parse(localStorage.getItem("tokens")) ?? [];
const [, given, ...rest] = location.pathname.split("/");
const goOn = () => location.replace(`/${newest}/${rest.join("/")}${location.search}${location.hash}`);
if (newest && newest !== given) {
  // Another site must not be able to open the app's pages by making a token up, so its link takes a click.
  if (earlier.includes(given) || "byTheUser" in document.body.dataset) goOn();
  else Object.assign(document.querySelector("button"), { hidden: false, onclick: goOn });
}
