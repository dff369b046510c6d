# shellcheck shell=bash
mkdir in out
cat >workbook.json <<'END'
[{"rows": [["Fees of June", null, null], ["in yuan", null, null], ["account", "booked", "fee"],
           ["A1", "2024-06-01", "1.50"], ["A2", "2024-06-01", "0"]], "fields": ["a", "b", "c"]},
 {"write_excel": "in/fees_june.xlsx", "sheet": "Fees", "header": false}]
END
etlctl flow run workbook.json
echo '<orders><order id="1"><address><city>York</city></address><total>1.50</total></order></orders>' >orders.xml
echo '{"data": {"calls": [{"id": 1, "caller": {"address": {"city": "York"}}, "tags": ["a"]}]}}' >calls.json

afterwards() { zcat out/fees.jsonl.gz | diff - <(echo '{"account":"A1","booked":"2024-06-01","fee":1.50}'); }
