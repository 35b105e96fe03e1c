// Draws the API's description with Swagger UI, which is told not to call its online validator.

window.SwaggerUIBundle({
  dom_id: "#reference",
  spec: JSON.parse(document.getElementById("description").textContent),
  validatorUrl: null,
  defaultModelsExpandDepth: -1,
  syntaxHighlight: false,
});
