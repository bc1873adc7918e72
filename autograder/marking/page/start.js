// What Python put into the page: the assignment, the marker's name and, in a marker's own file, their share.

export const start = JSON.parse(document.getElementById("start").textContent);
