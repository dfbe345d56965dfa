/** Recorded with every run. Raise it with any change that can move a result, however slightly. */
export const ENGINE_VERSION = "0.2.0";
