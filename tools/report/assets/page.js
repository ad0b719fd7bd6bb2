// Starts the picture of the HTML report. A click on a box names its place, and leads to its edit if it has one.
(() => {
  const element = document.getElementById("picture");
  const picture = JSON.parse(document.getElementById("data").textContent);
  knockonPicture.draw(element, picture, { inPage: true, onOpen(file, line) {
    const place = `${file}:${line}`;
    document.getElementById("place").textContent = place;
    for (const row of document.querySelectorAll("[data-place]")) {
      row.classList.toggle("chosen", row.dataset.place === place);
    }
    const card = document.querySelector(".card.chosen");
    if (card) {
      card.open = true;
      location.hash = card.id;
    }
  } });
})();
