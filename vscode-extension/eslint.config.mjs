import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["dist", "e2e", "*.mjs"] },
  typescript.configs.recommendedTypeChecked,
  { languageOptions: { parserOptions: { projectService: true } } },
);
