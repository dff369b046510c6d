// Prints the table that the masks are tested against, from Java's own formatters:
//
//   java tests/masks/MaskTable.java > tests/masks/java.tsv
//
// A line is a kind of check, a mask, its options, an input and the result, which is ! if Java refuses.

import java.io.PrintStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.text.*;
import java.time.*;
import java.util.*;

public class MaskTable {
  static final Random random = new Random(7);
  static final PrintStream out = new PrintStream(System.out, false, StandardCharsets.UTF_8);

  static final String[] NUMBER_MASKS = {
    "#", "0", "#.#", "#.00", "0.00", "0.#####", "#;-#", "####0;-####0", "####0.0#########;-####0.0#########",
    "######0.0###################", " 00000;-00000", " 0000.000;-0000.000", " 000.;-000.", "#,##0.###", "#,###.00",
    "#,##,###", "0,000.0", ".##", ".00", "#.", "00", "#,##0.00;(#,##0.00)", "0.0;0.0-", "+0;-0", "#%", "0.00%",
    "0.0\u2030", "\u00a4#,##0.00", "0.00 \u00a4\u00a4", "'#'0 'o''clock'", "0.###E0", "00.00E00", "##0.##E0", "#E0",
    "#.#E0", "0.0E0 m", "0;", "0.0;0.0"
  };
  static final String[] WRONG_NUMBER_MASKS = {"0#", "#.#0", "0.0.0", "#,", "0E", "'0", "0%%", ";0", "0;0;0", "0.#0"};
  static final String[] SYMBOLS = {". , $", ". , $", ", . \u20ac", ", \u2019 kr"};
  static final String[] NUMBER_TEXTS = {
    "0", "-0", "12.75", "-12.75", "1,234.5", "1.234,5", "12abc", " 12", "12 ", "+5", "1E3", "1e3", "1E+3", "15E-1", ".5",
    "5.", "-", ".", "1,", "1,,2", "1.2.3", "007", "0.050", "(3)", "3-", "50%", "12.50%", "9223372036854775807",
    "-9223372036854775808", "0.1234567890123456789", "NaN", "\u221e", "-\u221e", "E5", "1E"
  };

  static final String[] DATE_MASKS = {
    "yyyy-MM-dd", "dd/MM/yyyy", "yyyyMMdd", "ddMMyyyy", "yyyy-MM-dd HH:mm:ss", "yyyy/MM/dd HH:mm:ss.SSS", "HH:mm:ss",
    "yyyyMMddHHmmssSSS", "yyyyMM", "d.M.y", "dd-MMM-yy", "yyMMdd", "MMMM d, yyyy", "ddMMMyyyy", "EEEE d LLLL yyyy G",
    "EEE MMM dd HH:mm:ss z yyyy", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "yyyy-MM-dd'T'HH:mm:ssZ", "yyyy-MM-dd HH:mm X",
    "yyyy-MM-dd HH:mm XX", "yyyy-MM-dd HH:mm:ss.SSSSSSS", "yyyy-MM-dd HH:mm:ss.S", "M/d/yyyy h:mm a", "K:mm a", "kk:mm",
    "hh:mm", "HH:mm a", "yyyy-DDD", "YYYY-'W'ww-u", "YYYY-MM-dd", "yyyy w EEE", "yyyy-MM W EEE", "yyyy-MM F EEE",
    "yyyy-MM EEE", "yyyy w", "yyyy\u5e74MM\u6708dd\u65e5", "h 'o''clock', ''yy", "yyyy-MM-DD", "yyyy-mm-dd"
  };
  static final String[] WRONG_DATE_MASKS = {"yyyy-MM-ddTHH", "yyyy'", "XXXX", "HH24:MI"};
  // The zone of the values, and that of the text.
  static final String[] ZONES = {"UTC ", "Asia/Shanghai ", "America/New_York ", "Europe/Berlin America/Los_Angeles"};
  static final String[] DATE_TEXTS = {
    "2021-02-30", "2021-13-01", "2021-00-10", "20-1-2", "2021-1-2 3:4:5.5", "2021-01-02 24:00:00", "2021-01-02x",
    "2021- 1- 2", " 2021-01-02", "2021/01/02", "31/04/2020", "29/02/2020", "20210229", "2021011", "202101021", "25:61:61",
    "7-jan-21", "7-JANUARY-2021", "13:00 PM", "0:30 AM", "12:30", "24:00", "2021-366", "2021-01-02 10:00 Z",
    "2021-01-02T10:00:00GMT+8:00", "2021-01-02T10:00:00PST", "2021-01--2", "Mon Jan 05 10:00:00 UTC 2021"
  };

  static void line(Object... fields) {
    out.println(String.join("\t", Arrays.stream(fields).map(String::valueOf).toList()));
  }

  static <T> T any(T[] values) {
    return values[random.nextInt(values.length)];
  }

  // Often ends in a 5, so that ties are tried.
  static BigDecimal anyDecimal(int mostDigits) {
    StringBuilder digits = new StringBuilder(random.nextInt(3) == 0 ? "-" : "");
    for (int left = random.nextInt(mostDigits); left > 0; --left) digits.append("0123456789999".charAt(random.nextInt(13)));
    digits.append(random.nextBoolean() ? 5 : random.nextInt(10));
    return new BigDecimal(digits.toString()).movePointLeft(random.nextInt(random.nextInt(4) == 0 ? 14 : 5));
  }

  static String damaged(String text) {
    int at = random.nextInt(text.length());
    return text.substring(0, at) + any(new String[] {"", "0", "3", "9", " ", ",", "."}) + text.substring(at + random.nextInt(2));
  }

  static DecimalFormat numberFormat(String mask, String symbols) {
    String[] parts = symbols.split(" ");
    DecimalFormatSymbols set = new DecimalFormatSymbols(Locale.US);
    set.setDecimalSeparator(parts[0].charAt(0));
    set.setMonetaryDecimalSeparator(parts[0].charAt(0));
    set.setGroupingSeparator(parts[1].charAt(0));
    set.setMonetaryGroupingSeparator(parts[1].charAt(0));
    set.setCurrencySymbol(parts[2]);
    return new DecimalFormat(mask, set);
  }

  // Kettle's use: unless lenient, the whole text must be read; an exact decimal falls back on plain notation.
  static void parseNumber(String mask, String symbols, String text) {
    boolean lenient = random.nextInt(3) == 0;
    String kind = any(new String[] {"integer", "double", "digits"});
    DecimalFormat format = numberFormat(mask, symbols);
    format.setParseBigDecimal(kind.equals("digits"));
    ParsePosition position = new ParsePosition(0);
    Number number = format.parse(text, position);
    if (!lenient && position.getIndex() < text.length()) number = null;
    Object result = "!";
    if (kind.equals("digits")) {
      try {
        result = (number instanceof BigDecimal exact ? exact : new BigDecimal(text)).toPlainString();
      } catch (NumberFormatException refused) {
        result = "!";
      }
    } else if (number != null && kind.equals("double")) {
      result = number.doubleValue();
    } else if (number != null) {
      // Java clamps what a long cannot hold, and goes through a double; such text is refused or read exactly instead.
      if ((number instanceof Double || mask.matches(".*[%\u2030].*")) && !(Math.abs(number.doubleValue()) < 1e15)) return;
      result = number.longValue();
    }
    line("parse_" + kind, mask, symbols + (lenient ? " lenient" : ""), text, result);
  }

  static void numbers(String mask) {
    for (int i = 0; i < 12; ++i) {
      String symbols = any(SYMBOLS);
      DecimalFormat format = numberFormat(mask, symbols);
      long integer = i == 0 ? 0 : i == 1 ? Long.MIN_VALUE : anyDecimal(18).unscaledValue().longValue();
      double real = i == 0 ? any(new Double[] {0.0, -0.0, Double.NaN, -1 / 0.0})
          : i < 4 ? random.nextInt(200) / 8.0 : i < 6 ? random.nextGaussian() * 1000 : anyDecimal(9).doubleValue();
      BigDecimal exact = anyDecimal(i < 9 ? 8 : 40);
      if (i < 6) line("format_integer", mask, symbols, integer, format.format(integer));
      line("format_double", mask, symbols, real, format.format(real));
      line("format_digits", mask, symbols, exact.toPlainString(), format.format(exact));
      parseNumber(mask, symbols, format.format(exact));
      parseNumber(mask, symbols, damaged(format.format(real)));
      parseNumber(mask, symbols, any(NUMBER_TEXTS));
    }
  }

  static SimpleDateFormat dateFormat(String mask, String zones, boolean lenient) {
    String[] names = zones.split(" ");
    SimpleDateFormat format = new SimpleDateFormat(mask, Locale.US);
    format.setTimeZone(TimeZone.getTimeZone(names[names.length - 1]));
    format.setLenient(lenient);
    return format;
  }

  static void parseDate(String mask, String zones, String text, boolean lenient) {
    Date date = dateFormat(mask, zones, lenient).parse(text, new ParsePosition(0));
    Object result = "!";
    if (date != null) {
      LocalDateTime shown = LocalDateTime.ofInstant(date.toInstant(), ZoneId.of(zones.split(" ")[0]));
      // Java's calendar is Julian before 1582, and its zones end at 1900 and 2037. The meaning of a two-digit year
      // moves with today's date.
      boolean narrow = !zones.equals(ZONES[0]) || !mask.toLowerCase().contains("yyyy");
      if (shown.getYear() < (narrow ? 1970 : 1583) || shown.getYear() > (narrow ? 2036 : 9999)) return;
      result = shown.toInstant(ZoneOffset.UTC).toEpochMilli();
    }
    line("parse_date", mask, zones + (lenient ? " lenient" : ""), text, result);
  }

  static void dates(String mask) {
    for (int i = 0; i < 10; ++i) {
      String zones = i == 0 || mask.matches(".*[zZX].*") ? any(ZONES) : ZONES[0];
      LocalDate day = LocalDate.of(1995 + random.nextInt(40), 1, 1).plusDays(i < 3 ? random.nextInt(12) - 6 : random.nextInt(365));
      LocalDateTime moment = day.atTime(i == 3 ? 0 : i == 4 ? 12 : random.nextInt(24), random.nextInt(60), random.nextInt(60),
          random.nextInt(1000) * 1000000);
      Date date = Date.from(moment.atZone(ZoneId.of(zones.split(" ")[0])).toInstant());
      String text = dateFormat(mask, zones, false).format(date);
      line("format_date", mask, zones, moment.toInstant(ZoneOffset.UTC).toEpochMilli(), text);
      parseDate(mask, zones, text, random.nextBoolean());
      parseDate(mask, zones, damaged(text), false);
      parseDate(mask, zones, damaged(text), true);
    }
    for (String text : DATE_TEXTS) {
      if (dateFormat(mask, ZONES[0], true).parse(text, new ParsePosition(0)) == null && random.nextInt(10) > 0) continue;
      parseDate(mask, ZONES[0], text, false);
      parseDate(mask, ZONES[0], text, true);
    }
  }

  static String refusal(Runnable compile) {
    try {
      compile.run();
      return "";
    } catch (IllegalArgumentException refused) {
      return "!";
    }
  }

  public static void main(String[] arguments) {
    for (String mask : NUMBER_MASKS) numbers(mask);
    for (String mask : WRONG_NUMBER_MASKS) line("format_integer", mask, SYMBOLS[0], 1, refusal(() -> new DecimalFormat(mask)));
    for (String mask : DATE_MASKS) dates(mask);
    for (String mask : WRONG_DATE_MASKS) line("format_date", mask, ZONES[0], 0, refusal(() -> new SimpleDateFormat(mask)));
    out.flush();
  }
}
