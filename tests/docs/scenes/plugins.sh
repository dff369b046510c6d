# shellcheck shell=bash
etlctl sql "CREATE TABLE orders (status TEXT, day DATE);
  INSERT INTO orders VALUES ('void', '2023-06-29'), ('void', '2023-06-30'), ('paid', '2023-06-29')"

afterwards() { expect_rows "SELECT * FROM orders" 'void|2023-06-30' 'paid|2023-06-29'; }
