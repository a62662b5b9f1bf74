CREATE TABLE "ORD_STS" ("STS_CD" text PRIMARY KEY, "STS_NM" text NOT NULL);
INSERT INTO "ORD_STS" VALUES ('N', 'New'), ('P', 'Paid'), ('S', 'Shipped'), ('C', 'Cancelled');

CREATE TABLE "CUST_MST" ("CUST_ID" integer PRIMARY KEY, "EMAIL" text, "GRADE_CD" text NOT NULL, "JOIN_DT" char(8), "PREFS" xml);
INSERT INTO "CUST_MST"
SELECT n, 'buyer' || n || '@example.com', (ARRAY['A', 'B', 'B', 'C'])[n % 4 + 1], to_char(date '2024-01-01' + n, 'YYYYMMDD'), '<mail/>'
FROM generate_series(1, 300) n;

CREATE TABLE "ITEM_MST" ("ITEM_ID" integer PRIMARY KEY, "UNIT_PRC" numeric(10, 2), "USE_YN" char(1));
INSERT INTO "ITEM_MST" SELECT n, 4 + n * 1.25, CASE WHEN n % 9 = 0 THEN 'N' ELSE 'Y' END FROM generate_series(1, 120) n;

CREATE TABLE "ORD_HDR" (
  "ORD_ID" integer PRIMARY KEY,
  "STATUS_CODE" text NOT NULL REFERENCES "ORD_STS",
  "CUST_ID" integer NOT NULL,
  "SHIP_DT" char(8),
  "AMT" numeric(12, 2) NOT NULL
);
COMMENT ON TABLE "ORD_HDR" IS 'One row per sales order';
INSERT INTO "ORD_HDR"
SELECT n, status, n * 7 % 300 + 1, CASE status WHEN 'S' THEN to_char(date '2026-01-01' + n % 360, 'YYYYMMDD') END, 12 + n * 37 % 900
FROM generate_series(1, 2400) n,
  LATERAL (SELECT CASE WHEN n % 17 = 0 THEN 'C' WHEN n % 9 = 0 THEN 'N' WHEN n % 4 = 0 THEN 'P' ELSE 'S' END) s (status);

CREATE TABLE "ORD_DTL" ("ORD_ID" integer REFERENCES "ORD_HDR", "ITEM_ID" integer, "QTY" integer, PRIMARY KEY ("ORD_ID", "ITEM_ID"));
INSERT INTO "ORD_DTL" SELECT n, n % 120 + 1, n % 23 + 1 FROM generate_series(1, 2400) n;

CREATE TABLE "PAYROLL" ("EMP_ID" integer PRIMARY KEY, "BAND_CD" text, "SALARY" integer);
INSERT INTO "PAYROLL" SELECT n, (ARRAY['BANDX1', 'BANDX2'])[n % 2 + 1], 50000 + n * 311 FROM generate_series(1, 80) n;

CREATE TABLE "창고" ("창고_ID" integer PRIMARY KEY, "지역" text);
INSERT INTO "창고" SELECT n, (ARRAY['서울', '부산'])[n % 2 + 1] FROM generate_series(1, 40) n;

CREATE VIEW "V_CUST_SALES" AS SELECT "CUST_ID", sum("AMT") AS "AMT" FROM "ORD_HDR" GROUP BY 1;
ANALYZE;
