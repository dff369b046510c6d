# shellcheck shell=bash
run_fees
etlctl token create me --role operator >~/.etl-token

# Plays the client's half of the conversation, with a real token.
afterwards() {
  local address any_version='s/version [0-9.]*/version/'
  address=$(address_of agent)
  exec 5<>"/dev/tcp/${address/://}"
  sed -n "s/AUTH etl_.*/AUTH $(<~/.etl-token)/; s/^> //p" conversation.txt >&5
  tr -d '\r' <&5 | sed "$any_version" | diff - <(sed -n "$any_version; s/^< //p" conversation.txt)
}
