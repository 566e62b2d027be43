// Nothing is inlined, since the content security policy allows only files from the server.
export default { build: { outDir: "../dist/web", emptyOutDir: true, assetsInlineLimit: 0, modulePreload: false } };
