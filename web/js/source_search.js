// Under the manual's results, the search lists the definitions and the source files that have
// exactly the name that was typed. tools/web/search.py writes their index. It runs on every page.
"use strict";

{
  const top = new URL("..", /** @type {HTMLScriptElement} */ (document.currentScript).src);
  const field = /** @type {HTMLInputElement} */ (document.querySelector(".md-search__input"));
  const list = Object.assign(document.createElement("ol"), { id: "source-results" });
  /** @type {Promise<Map<string, string[][]>> | undefined} by name, each title and address */
  let index;

  const loadIndex = async () => {
    const response = await fetch(new URL("search/source.json", top));
    return new Map(Object.entries(await response.json()));
  };

  /**
   * With the theme's own elements and classes, a result gets its look and its keys.
   * @param {string[]} place
   */
  const resultOf = ([title, address]) => {
    const item = document.createElement("li");
    const link = item.appendChild(document.createElement("a"));
    const article = link.appendChild(document.createElement("article"));
    item.className = "md-search-result__item";
    Object.assign(link, { className: "md-search-result__link", href: new URL(address, top) });
    Object.assign(article, { className: "md-search-result__article", textContent: title });
    article.dataset.mdScore = "0"; // Enter follows the result with the highest score
    return item;
  };

  const showResults = async () => {
    const places = await (index ??= loadIndex());
    const words = new Set(field.value.toLowerCase().split(" ")); // theme.js has removed the signs
    list.replaceChildren(...[...words].flatMap((word) => places.get(word) ?? []).map(resultOf));
  };

  document.querySelector(".md-search-result")?.append(list);
  for (const type of ["input", "focus"]) field.addEventListener(type, showResults);
  field.form?.addEventListener("reset", () => list.replaceChildren());
}
