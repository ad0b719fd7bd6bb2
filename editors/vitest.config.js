export default {
  test: {
    // Real editors start slowly on a busy machine. The tests wait for results, never for a set time.
    testTimeout: 180_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 60_000 } },
    fileParallelism: false,
  },
};
