// Recognises from its path what kind of file something is: a test, generated, or copied from another project.
// Paths are relative to the project, with forward slashes.

/** `package-lock.json`, `Cargo.lock`, `go.sum` */
const LOCKFILE =
  /(?:^|\/)(?:[\w.-]+[.-]lock\.(?:json|ya?ml|hcl)|[\w.-]+\.lock(?:b|file)?|go\.(?:work\.)?sum|npm-shrinkwrap\.json|Package\.resolved)$/;
/** `dist/app.js`, `app.min.js`, `app.js.map`, `user.pb.go`, `api.generated.ts` */
const GENERATED =
  /(?:^|\/)(?:node_modules|dist|__generated__)\/|[.-]min\.(?:[cm]?js|css)$|\.(?:[cm]?[jt]s|css)\.map$|\.pb\.(?:go|cc|h)$|_pb2(?:_grpc)?\.pyi?$|[._]generated\.\w+$|\.(?:g|freezed)\.dart$/;
/** Another project's code, and the output that tests have recorded. */
const COPIED = /(?:^|\/)(?:vendor|third_party)\/|\.snap$/;
/** Documents, examples, pictures and translations. */
const SUPPORTING = /(?:^|\/)(?:docs?|fixtures|examples?)\/|\.(?:md|rst|txt|svg|po)$/;

/** Names that only a test has, even inside a library: `test_cart.py`, `cart.test.ts`, `cart_test.go`, `CartTest.java`. */
const SURE_TEST_NAME =
  /\btest_\w+\.py\b|\w\.(?:test|spec)\.[cm]?[jt]sx?\b|\w_(?:test|spec)\.(?:py|go|rb|exs)\b|[a-z\d](?:Tests?|Spec)\.(?:java|kt|scala|groovy|cs)\b/;
/** Names that a test has in a project, but that a test runner's own files have too: `test.js`, `runTest.js`. */
const LIKELY_TEST_NAME = /(?:^|\/)(?:test_[^/]*|tests?\.\w+)$|[._-](?:test|spec)s?\.\w+$|[a-z\d](?:Tests?|Spec)\.\w+$/;
const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|specs?|e2e|testdata)\//;

export function isLockfile(path: string): boolean {
  return LOCKFILE.test(path);
}

/** Whether a tool wrote the file from other files, so that a change to it tells a reader nothing new. */
export function isGenerated(path: string): boolean {
  return isLockfile(path) || GENERATED.test(path);
}

/** Whether a file is generated, vendored or a snapshot. Changes to the last two are still worth a review. */
export function isSeldomEdited(path: string): boolean {
  return isGenerated(path) || COPIED.test(path);
}

/** Whether a file of the project is a test, or something that only tests use. */
export function isTestFile(path: string): boolean {
  return TEST_FOLDER.test(path) || LIKELY_TEST_NAME.test(path) || SURE_TEST_NAME.test(path);
}

/** Whether a line, such as a stack frame, names a file that is a test wherever it is installed. */
export function mentionsTestFile(text: string): boolean {
  return SURE_TEST_NAME.test(text);
}

/** Whether a file is read only after the code that it is about, as a test or a document is. */
export function isSecondary(path: string): boolean {
  return isTestFile(path) || COPIED.test(path) || SUPPORTING.test(path);
}
