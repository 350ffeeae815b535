-- A profile as format version 1 stores it. It never changes.
PRAGMA application_id = 1397047636;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE films (
        key TEXT PRIMARY KEY,
        title TEXT NOT NULL, year INTEGER, imdb_id INTEGER, tmdb_id INTEGER, movie_id INTEGER,
        original_title TEXT NOT NULL,
        stars REAL CHECK (stars * 2 IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10)), rated_at REAL,
        seen INTEGER NOT NULL, watchlist INTEGER NOT NULL, hidden INTEGER NOT NULL,
        attributes TEXT, absent TEXT
    );
INSERT INTO "films" VALUES('34485d47b3e047d09233ee9efc1b4d40','The Matrix',1999,NULL,NULL,2571,'',4.5,1704153600.0,0,0,0,NULL,NULL);
INSERT INTO "films" VALUES('41b6c03365c54ee5b3030b1b2d6d0dfd','Past Lives',2023,NULL,NULL,NULL,'',4.0,1704153600.0,0,0,0,NULL,NULL);
INSERT INTO "films" VALUES('74107db77aec4a3eb5c0f5af091892b1','Alien',1979,NULL,NULL,1214,'',NULL,NULL,0,1,0,NULL,NULL);
CREATE TABLE preferences (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "preferences" VALUES('quiz','[1.0, 2.0, 3.0, 4.0, 5.0]');
CREATE TABLE steps (
        id INTEGER PRIMARY KEY AUTOINCREMENT, label TEXT NOT NULL, changes TEXT NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "steps" VALUES(1,'Imported h.csv','[[{"34485d47b3e047d09233ee9efc1b4d40": null, "41b6c03365c54ee5b3030b1b2d6d0dfd": null}, {}], [{"34485d47b3e047d09233ee9efc1b4d40": "{\"film\": {\"title\": \"The Matrix\", \"year\": 1999, \"imdb_id\": null, \"tmdb_id\": null, \"movie_id\": 2571, \"original_title\": \"\"}, \"stars\": 4.5, \"rated_at\": 1704153600, \"seen\": false, \"watchlist\": false, \"hidden\": false, \"attributes\": null, \"absent\": null}", "41b6c03365c54ee5b3030b1b2d6d0dfd": "{\"film\": {\"title\": \"Past Lives\", \"year\": 2023, \"imdb_id\": null, \"tmdb_id\": null, \"movie_id\": null, \"original_title\": \"\"}, \"stars\": 4.0, \"rated_at\": 1704153600, \"seen\": false, \"watchlist\": false, \"hidden\": false, \"attributes\": null, \"absent\": null}"}, {}]]',0);
INSERT INTO "steps" VALUES(2,'Put Alien (1979) on the watchlist','[[{"74107db77aec4a3eb5c0f5af091892b1": null}, {}], [{"74107db77aec4a3eb5c0f5af091892b1": "{\"film\": {\"title\": \"Alien\", \"year\": 1979, \"imdb_id\": null, \"tmdb_id\": null, \"movie_id\": 1214, \"original_title\": \"\"}, \"stars\": null, \"rated_at\": null, \"seen\": false, \"watchlist\": true, \"hidden\": false, \"attributes\": null, \"absent\": null}"}, {}]]',0);
INSERT INTO "steps" VALUES(3,'Changed your traits','[[{}, {"quiz": null}], [{}, {"quiz": [1.0, 2.0, 3.0, 4.0, 5.0]}]]',0);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('steps',3);
COMMIT;
