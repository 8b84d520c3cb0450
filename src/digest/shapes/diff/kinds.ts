const LOCKFILE =
  /(?:^|\/)(?:[\w.-]+[.-]lock\.(?:json|ya?ml|hcl)|[\w.-]+\.lock(?:b|file)?|go\.(?:work\.)?sum|npm-shrinkwrap\.json|Package\.resolved)$/;
const GENERATED =
  /(?:^|\/)(?:node_modules|dist|__generated__)\/|\.min\.(?:js|css)$|\.(?:[cm]?js|css)\.map$|\.pb\.(?:go|cc|h)$|_pb2(?:_grpc)?\.pyi?$|[._]generated\.\w+$|\.(?:g|freezed)\.dart$/;
const SECONDARY =
  /(?:^|\/)(?:tests?|__tests__|spec|docs?|fixtures|examples?|vendor)\/|(?:^|\/)test_|[._](?:test|spec)\.|\.(?:md|rst|txt|snap|svg|po)$/;

export const isLockfile = (path: string) => LOCKFILE.test(path);
export const isGenerated = (path: string) => isLockfile(path) || GENERATED.test(path);
/** Tests, documents and the like, which are read after the code that they are about. */
export const isSecondary = (path: string) => SECONDARY.test(path);
