// The service worker's globals.

/**
 * The site's writer puts this above the worker's code. `files` is by path.
 * One with `boards` is needed only on those.
 */
declare const RELEASE: {
  folder: string;
  files: Record<string, { sha256: string; bytes: number; boards?: string[] }>;
};
