DELETE FROM daily_summary WHERE tx_date = ${TXDATE};

-- Each call counts for the city where its caller lived on that day.
INSERT INTO daily_summary (tx_date, city, calls, seconds, fee_yuan)
SELECT r.tx_date, COALESCE(c.city, '未知'), COUNT(*), SUM(r.seconds), SUM(r.fee_fen) / 100.0
FROM rated_call r
LEFT JOIN customer c ON c.phone = r.caller AND c.start_date <= r.tx_date AND r.tx_date < c.end_date
WHERE r.tx_date = ${TXDATE}
GROUP BY r.tx_date, COALESCE(c.city, '未知');
