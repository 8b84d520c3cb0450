const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|specs?|e2e|testdata)\//;
const TEST_NAME = /(?:^|\/)(?:test_[^/]*|tests?\.\w+)$|[._-](?:test|spec)s?\.\w+$|[a-z\d](?:Tests?|Spec)\.\w+$/;
const GENERATED = /(?:^|\/)(?:dist|vendor|third_party)\/|[.-](?:min\.\w+|lock|lock\.\w+|map|snap)$/;

/** A test, or something that only tests use, by the conventions of the common runners. */
export const isTestFile = (file: string) => TEST_FOLDER.test(file) || TEST_NAME.test(file);

/** Built or copied from elsewhere, so seldom the file to edit. */
export const isGenerated = (file: string) => GENERATED.test(file);
