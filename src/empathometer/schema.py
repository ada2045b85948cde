"""The tables of a run folder. docs/run-folder.md describes them."""

FORMAT = 1
APPLICATION = 0x454D5054  # "EMPT", which tells this file from any other SQLite file.
SCHEMA = f"""
BEGIN;
CREATE TABLE plans (
    id INTEGER PRIMARY KEY, slot TEXT NOT NULL, plan TEXT NOT NULL UNIQUE, turn INTEGER NOT NULL,
    started TEXT NOT NULL, outcome TEXT NOT NULL
);
CREATE TABLE questions (
    plan INTEGER NOT NULL REFERENCES plans, position INTEGER NOT NULL, role TEXT NOT NULL, item TEXT NOT NULL,
    repeat INTEGER NOT NULL, cluster TEXT NOT NULL, facet TEXT, key TEXT NOT NULL,
    request INTEGER NOT NULL REFERENCES requests, PRIMARY KEY (plan, position)
) WITHOUT ROWID;
CREATE TABLE requests (
    id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, answer TEXT NOT NULL, readout TEXT NOT NULL,
    reason INTEGER NOT NULL, max_tokens INTEGER NOT NULL, temperature REAL NOT NULL, pictures TEXT NOT NULL,
    messages TEXT NOT NULL
);
CREATE TABLE replies (
    request INTEGER PRIMARY KEY REFERENCES requests, text TEXT NOT NULL, finish TEXT NOT NULL, probabilities BLOB,
    notes TEXT NOT NULL, input_tokens INTEGER, output_tokens INTEGER
);
CREATE TABLE pictures (sha256 TEXT PRIMARY KEY, content BLOB NOT NULL);
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""
# Only a run that is going on needs these, so a folder without them can still be read.
ACCOUNTS = """
CREATE TABLE IF NOT EXISTS charges (
    request INTEGER PRIMARY KEY REFERENCES requests, plan INTEGER NOT NULL REFERENCES plans, role TEXT NOT NULL,
    model TEXT NOT NULL, input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, estimated INTEGER NOT NULL,
    share REAL NOT NULL, dollars REAL
);
CREATE TABLE IF NOT EXISTS batches (
    id INTEGER PRIMARY KEY, plan INTEGER NOT NULL REFERENCES plans, role TEXT NOT NULL, model TEXT NOT NULL,
    requests TEXT NOT NULL, notes TEXT NOT NULL, sent TEXT NOT NULL, name TEXT
);
"""
