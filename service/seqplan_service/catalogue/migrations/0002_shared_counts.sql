-- A dataset's counts are in the store's group of its `upload`, which several datasets may share.
ALTER TABLE datasets ADD COLUMN upload TEXT NOT NULL DEFAULT '';
-- When its classes were last chosen.
ALTER TABLE datasets ADD COLUMN chosen REAL NOT NULL DEFAULT 0;
UPDATE datasets SET upload = id, chosen = created;
CREATE INDEX datasets_by_upload ON datasets (upload);

-- JSON: the sheet and classes of a dataset that has others than those stored with its counts.
CREATE TABLE annotations (
    dataset TEXT PRIMARY KEY REFERENCES datasets (id) ON DELETE CASCADE,
    body TEXT NOT NULL
);
