# shellcheck shell=bash
# Kettle's files, by pan and kitchen.

hop() { printf '<hop><from>%s</from><to>%s</to><enabled>Y</enabled><unconditional>Y</unconditional></hop>' "$@"; }
step() { printf '<step><name>%s</name><type>%s</type>%s</step>\n' "$@"; }

posting_fields() {
  echo '<separator>|</separator><enclosure>"</enclosure><header>N</header><format>Unix</format><fields>'
  printf '<field><name>%s</name><type>%s</type><format>%s</format></field>' id Integer '#' account String '' \
    branch Integer '#' day Date yyyy-MM-dd amount Number 0.00 memo String ''
  echo '</fields>'
}
csv_input() { step in CsvInput "<filename>in.dat</filename>$(posting_fields)"; }
text_output() { step out TextFileOutput "<file><name>out.dat</name></file>$(posting_fields)"; }

# through LABEL READER [TYPE SETTINGS] runs a transformation from in.dat to out.dat.
through() {
  echo "<transformation><order>$(hop in middle middle out)</order>$2$(step middle "${3:-Dummy}" "${4:-}")$(text_output)
    </transformation>" >one.ktr
  timed "$1" pan -file=one.ktr
  expect "$N" lines_in out.dat
}

kettle_steps() {
  postings "$N" >in.dat
  through CsvInput "$(csv_input)"
  peer DuckDB duckdb -c "COPY (FROM $(duck_file in.dat "$POSTING")) TO 'duck.dat'"
  through TextFileInput "$(step in TextFileInput "<file><name>in.dat</name><type>CSV</type></file>$(posting_fields)")"
  through SortRows "$(csv_input)" SortRows '<fields><field><name>memo</name><ascending>Y</ascending></field></fields>'
  peer DuckDB duckdb -c "COPY (FROM $(duck_file in.dat "$POSTING") ORDER BY lower(memo)) TO 'duck.dat'"
  through Calculator "$(csv_input)" Calculator '<calculation><field_name>x</field_name><calc_type>MULTIPLY</calc_type>
    <field_a>amount</field_a><field_b>branch</field_b><value_type>BigNumber</value_type></calculation>'
  through ScriptValueMod "$(csv_input)" ScriptValueMod '<jsScripts><jsScript><jsScript_type>0</jsScript_type>
    <jsScript_script>var x = branch * 2;</jsScript_script></jsScript></jsScripts>
    <fields><field><name>x</name><type>Integer</type></field></fields>'
}
add kettle_steps 400000

kettle_job() {
  postings 10 >in.dat
  echo "<transformation><order>$(hop in out)</order>$(csv_input)$(text_output)</transformation>" >one.ktr
  echo "<job><name>chain</name><entries><entry><name>e0</name><type>SPECIAL</type><start>Y</start></entry>
    $(list "$N" '<entry><name>e@</name><type>TRANS</type><filename>one.ktr</filename></entry>' ' ')</entries>
    <hops>$(for ((i = 1; i <= N; i++)); do hop "e$((i - 1))" "e$i"; done)</hops></job>" >chain.kjb
  timed 'a chain of transformations' kitchen -file=chain.kjb
  expect 10 lines_in out.dat
}
add kettle_job 300
