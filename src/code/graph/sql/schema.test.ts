import { expect, test } from "vitest";
import { sortForRunning } from "../tables";
import { SqlSchema } from "./schema";

function tablesOf(...files) {
  const schema = new SqlSchema();
  for (const [n, text] of files.entries()) schema.apply(`${n}.sql`, text);
  return schema.tables.map(({ name, columns, primaryKey, foreignKeys }) =>
    [
      `${name}(${columns.map((each) => `${each.name} ${each.type}${each.isNotNull ? "!" : ""}`).join(", ")})`,
      ...(primaryKey.length > 0 ? [`key ${primaryKey}`] : []),
      ...foreignKeys.map((key) => `${key.columns}>${key.table}(${key.references})${key.onDelete ?? ""}`),
    ].join(" "),
  );
}

test.each([
  [
    "PostgreSQL's renames and drops follow through to the keys",
    `CREATE TABLE public.users (id bigserial PRIMARY KEY, tags "new_tag"[], seen timestamp(3) with time zone);
     ALTER TYPE new_tag RENAME TO tag;
     create table "Order" (id int, buyer bigint not null references users(id) on update cascade on delete set null,
       seller bigint references users, old int references users, primary key (id));
     ALTER TABLE users RENAME TO people; ALTER TABLE people RENAME id TO person_id;
     ALTER TABLE ONLY "Order" DROP CONSTRAINT "Order_seller_fkey", DROP COLUMN IF EXISTS old,
       ALTER COLUMN seller TYPE numeric(10, 2) USING seller::numeric, ALTER buyer DROP NOT NULL;`,
    [
      "Order(id int, buyer bigint, seller numeric(10, 2)) key id buyer>people(person_id)set null",
      "people(person_id bigserial, tags tag[], seen timestamp(3) with time zone) key person_id",
    ],
  ],
  [
    "MySQL's indexes are no columns",
    `# by hand; really
     CREATE TABLE \`a\` (\`id\` int unsigned NOT NULL AUTO_INCREMENT COMMENT 'it\\'s; one', b int, PRIMARY KEY (\`id\`),
       KEY by_b (b), UNIQUE KEY u (b), FOREIGN KEY fk (b) REFERENCES b (id)) ENGINE=InnoDB;
     ALTER TABLE a CHANGE b c bigint NOT NULL AFTER id, ADD (d text, e text), DROP FOREIGN KEY a_ibfk_1;
     RENAME TABLE a TO z;`,
    ["z(id int unsigned!, c bigint!, d text, e text) key id"],
  ],
  [
    "SQLite's rebuilt table keeps the keys to it",
    `CREATE TABLE a (id INTEGER PRIMARY KEY); CREATE TABLE b (a REFERENCES a, key varchar(9), path DEFAULT 'c:\\');
     CREATE TABLE new_a (id INTEGER PRIMARY KEY, x TEXT); DROP TABLE a; ALTER TABLE new_a RENAME TO a;`,
    ["b(a , key varchar(9), path ) a>a()", "a(id INTEGER, x TEXT) key id"],
  ],
  [
    "SQL Server's batches need no semicolon",
    `CREATE TABLE [dbo].[My Table] ([Id] int IDENTITY(1,1), CONSTRAINT PK_T PRIMARY KEY CLUSTERED ([Id] ASC))\r
GO\r
ALTER TABLE [My Table] WITH CHECK ADD CONSTRAINT FK FOREIGN KEY ([Id]) REFERENCES [sales].[B] ([Id])\r\n`,
    ["My Table(Id int) key Id Id>sales.B(Id)"],
  ],
  [
    "a DO block counts, but no function, comment, string, row or undoing",
    `CREATE TABLE a (b int); /* CREATE TABLE c (x int); */ SELECT 'DROP TABLE a'; CREATE TEMP TABLE t (x int);
     CREATE FUNCTION f() RETURNS void AS $$ BEGIN DROP TABLE a; END; $$ LANGUAGE plpgsql;
     DO $$ BEGIN ALTER TABLE a ADD FOREIGN KEY (b) REFERENCES a (b); EXCEPTION WHEN others THEN null; END $$;
COPY a (b) FROM stdin;
it's DROP TABLE a
\\.
     ALTER TABLE a ADD COLUMN IF NOT EXISTS b text, ADD c int; CREATE TABLE IF NOT EXISTS a (z int);
     -- +goose Down
     DROP TABLE a;`,
    ["a(b int, c int) b>a(b)"],
  ],
  [
    "CASCADE drops the keys too",
    "CREATE TABLE a (); CREATE TABLE b (a int REFERENCES a); DROP TABLE a CASCADE",
    ["b(a int)"],
  ],
  ["a statement that is cut off harms no other", "CREATE TABLE a (x int; CREATE TABLE b (y int);", ["b(y int)"]],
])("%s", (_, sql, tables) => {
  expect(tablesOf(sql)).toEqual(tables);
});

test("a change to a table that no file made is reported with its place", () => {
  const schema = new SqlSchema();
  schema.apply("2.sql", "\n\nALTER TABLE lost ADD x int; ALTER TABLE some_view OWNER TO me;");
  expect(schema.unknown).toEqual([{ table: "lost", file: "2.sql", line: 3 }]);
});

test.each([
  [["db/schema.sql", "db/migrations/2_b.up.sql", "db/migrations/10_c.up.sql"], ["db/migrations/2_b.down.sql"]],
  [["m/V1__a.sql", "a/V1.1__b.sql", "m/V1_2__c.sql", "m/V10__d.sql", "m/R__views.sql"], ["m/U1__a.sql"]],
  [["migrations/2024-01-09_a/up.sql", "migrations/2024-01-10_countdown.sql"], ["migrations/2024-01-09_a/down.sql"]],
])("files run in order: %j", (running, undoing) => {
  expect(sortForRunning([...undoing, ...running].reverse())).toEqual(running);
});
