PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "customers" (id INTEGER PRIMARY KEY AUTOINCREMENT, [email] NOT NULL);
INSERT INTO customers VALUES(1,'o''brien; DROP TABLE orders;');
CREATE TABLE `orders` (
  id UNSIGNED BIG INT,
  customer_id REFERENCES customers ON DELETE SET DEFAULT,
  'status' VARCHAR(20) NOT NULL ON CONFLICT FAIL DEFAULT "new",
  PRIMARY KEY (id)
) WITHOUT ROWID;
DELETE FROM sqlite_sequence;
CREATE UNIQUE INDEX by_status ON orders (status COLLATE NOCASE, customer_id) WHERE id > 0;
CREATE VIEW open_orders AS SELECT id, status AS state FROM orders;
CREATE TRIGGER t AFTER UPDATE OF email ON customers BEGIN
  SELECT CASE WHEN email IS NULL THEN RAISE(ABORT, 'no') END FROM customers;
  UPDATE OR IGNORE orders SET status = 'seen' WHERE customer_id = new.id;
END;
COMMIT;
