# shellcheck shell=bash
PATH=${PATH#*:}
AUTO_HOME=$HOME/tutorial/home settings
unset AUTO_HOME

afterwards() {
  if etlctl ping --timeout 0; then false; fi
}
