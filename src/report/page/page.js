document.querySelector("main").textContent = document.getElementById("records").textContent;
