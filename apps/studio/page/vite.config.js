export default {
  // The page is served under its token.
  base: './',
  esbuild: { jsx: 'automatic' },
  build: {
    target: 'es2022',
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
    // Tree shaking would double the build's time to save bytes that only cross loopback.
    rollupOptions: {
      treeshake: false,
      onwarn: (warning, warn) => warning.code === 'MODULE_LEVEL_DIRECTIVE' || warn(warning),
    },
  },
};
