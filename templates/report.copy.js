const SAID_FOR = 2000; // milliseconds

// The command stays selected where the browser withholds its clipboard, as it does over plain http.
addEventListener("click", async ({ target }) => {
  if (!target.matches(".offer button")) return;
  const command = target.parentElement.querySelector("kbd");
  try {
    await navigator.clipboard.writeText(command.textContent);
    target.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(command);
    target.textContent = "Selected";
  }
  setTimeout(() => (target.textContent = "Copy"), SAID_FOR);
});
