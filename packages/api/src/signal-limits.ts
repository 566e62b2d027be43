// Together these keep the fullest AddOnSignalQueue under the 1.5 MiB that etcd stores by default.
export const MAX_SIGNALS = 64;
export const SIGNAL_DATA_BYTES = 32 * 1024;
/** The data of all the signals that wait in one queue. */
export const QUEUE_DATA_BYTES = 256 * 1024;
export const SIGNAL_RESULT_BYTES = 8 * 1024;
export const SIGNAL_ERROR_LENGTH = 500;
