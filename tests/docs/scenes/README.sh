# shellcheck shell=bash
PATH=${PATH#*:}
AUTO_HOME=$HOME/etl settings
unset AUTO_HOME
