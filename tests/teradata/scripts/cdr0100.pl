#!/usr/bin/perl
# A wrapper in the style of ETL Automation's: FastLoad once for each data file, then BTEQ.
use strict;
use warnings;

my $HOME = $ENV{AUTO_HOME};
my $CONTROL_FILE = $ARGV[0];
my $TXDATE = join '-', substr($CONTROL_FILE, length($CONTROL_FILE) - 12, 8) =~ /(....)(..)(..)/;
my @FIELDS = qw(cdr_id imsi caller callee cust_name city call_date call_time duration fee call_type area_code cell_id
  roam_flag);
open(STDERR, ">&STDOUT");

open(my $logon_file, '<', "$HOME/etc/LOGON_DW") or die "no logon file: $!";
my $encoded = <$logon_file>;
my $LOGON = `$HOME/bin/IceCode.exe "$encoded"`;

sub run_fastload {
  my ($file, $is_first, $is_last) = @_;
  my $prepare = $is_first ? "DROP TABLE cdr_err1;\nDROP TABLE cdr_err2;\nDELETE FROM cdr;" : '';
  my $end = $is_last ? 'END LOADING;' : '';
  my $definitions = join ",\n", map { "$_ (VARCHAR(40))" } @FIELDS;
  my $values = join ', ', map { ":$_" } @FIELDS;
  open(my $tool, '|-', 'fastload') or die "cannot run fastload: $!";
  print $tool <<ENDOFINPUT;
SESSIONS 4;
ERRLIMIT 10;
$LOGON
$prepare
BEGIN LOADING cdr ERRORFILES cdr_err1, cdr_err2 CHECKPOINT 100000;
SET RECORD VARTEXT "|" DISPLAY_ERRORS NOSTOP;
DEFINE $definitions
FILE=$HOME/DATA/process/$file;
INSERT INTO cdr VALUES ($values);
$end
LOGOFF;
ENDOFINPUT
  close($tool);
  return $? >> 8;
}

sub run_bteq {
  open(my $tool, '|-', 'bteq') or die "cannot run bteq: $!";
  print $tool <<ENDOFINPUT;
$LOGON
.WIDTH 1024
/* \xB0\xB4\xB3\xC7\xCA\xD0\xBB\xE3\xD7\xDC */
DROP TABLE no_such_scratch_table;
BT;
DELETE FROM fees WHERE tx_date = '$TXDATE';
.IF ERRORCODE <> 0 THEN .GOTO QUITWITHERROR;
INSERT INTO fees SELECT '$TXDATE', city, call_type, COUNT(*), SUM(fee) FROM cdr GROUP BY city, call_type;
.IF ERRORCODE <> 0 THEN .GOTO QUITWITHERROR;
ET;
.IF ERRORCODE <> 0 THEN .GOTO QUITWITHERROR;
.LOGOFF;
.QUIT 0;
.LABEL QUITWITHERROR
.QUIT 12;
ENDOFINPUT
  close($tool);
  return ($? >> 8) == 12 ? 1 : 0;
}

open(my $listing, '<', "$HOME/DATA/process/$CONTROL_FILE") or die "no control file: $!";
my @files = map { (split)[0] } <$listing>;
my $code = 0;
$code = run_fastload($files[$_], $_ == 0, $_ == $#files) for 0 .. $#files;
exit($code != 0 ? $code : run_bteq());
