// The service worker's globals.

/** The site's writer puts these two above the worker's code. */
declare const VERSION: string;
declare const FILES: string[];
