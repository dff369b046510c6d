#include "kettle_script/helpers.hpp"

namespace etl::kettle {

// Scripts and fields may take any of these names for themselves, so none of the functions calls another by its own.
std::string_view helpers_code() {
  return R"js((function (global) {
  var DAY = 86400000, h = {};
  // Most helpers answer null with `ifNull`, and undefined with undefined.
  function guard(count, ifNull, work) {
    return function () {
      for (var i = 0; i < count; i++) if (arguments[i] === null) return ifNull;
      for (i = 0; i < count; i++) if (arguments[i] === undefined) return undefined;
      return work.apply(null, arguments);
    };
  }
  function text(work) { return guard(1, null, function (s, a, b) { return work(String(s), a, b); }); }
  function copy(date) {
    if (!(date instanceof Date)) throw new TypeError(date + ' is not a date');
    return new global.__JavaDate(date.getTime());
  }
  function part(work) { return guard(1, NaN, function (date, a) { return work(copy(date), a); }); }
  function clock(date) { return date.getTime() - date.getTimezoneOffset() * 60000; }
  function weekend(date) { return date.getDay() % 6 === 0; }
  function addDays(date, days) { date.setDate(date.getDate() + days); return date; }
  function addMonths(date, months) {
    var day = date.getDate();
    date.setMonth(date.getMonth() + months + 1, 0);
    if (day < date.getDate()) date.setDate(day);
    return date;
  }
  function addWorkingDays(date, days) {
    while (days > 0) if (!weekend(addDays(date, 1))) days--;
    return date;
  }
  function field(date, mask) { return Number(__formatDate(date, mask)); }
  function method(target, name, work) { Object.defineProperty(target, name, {value: work, writable: true, configurable: true}); }

  // The dates of fields and helpers are Java's, and the others Rhino's.
  var javaDates = Object.create(Date.prototype);
  global.__JavaDate = function (millis) { return Object.setPrototypeOf(new Date(millis), javaDates); };
  global.__JavaDate.prototype = javaDates;
  method(javaDates, 'toString', function () { return __formatDate(this, 'EEE MMM dd HH:mm:ss zzz yyyy'); });
  method(javaDates, 'before', function (other) { return this.getTime() < other.getTime(); });
  method(javaDates, 'after', function (other) { return this.getTime() > other.getTime(); });
  method(javaDates, 'equals', function (other) { return other instanceof Date && this.getTime() === other.getTime(); });
  method(javaDates, 'compareTo', function (other) { return Math.sign(this.getTime() - other.getTime()); });
  method(javaDates, 'clone', function () { return copy(this); });
  method(Date.prototype, 'toString', function () {
    return isNaN(this.getTime()) ? 'Invalid Date' : __formatDate(this, "EEE MMM dd yyyy HH:mm:ss 'GMT'Z (zzz)");
  });
  // Rhino reads more forms than the standard's, and takes a time without a zone as local.
  var IsoDate = Date, forms = [[/^\d{4}\/\d\d?\/\d\d?/, 'yyyy/MM/dd'], [/^\d\d?\/\d\d?\/\d{4}/, 'MM/dd/yyyy'],
    [/^[A-Za-z]+ \d\d?, \d{4}/, 'MMM dd, yyyy'], [/^\d{4}-\d\d-\d\d(?=[ T][\d:.]+$)/, 'yyyy-MM-dd']];
  function parseDate(given) {
    for (var i = 0; i < forms.length; i++) {
      var day = forms[i][0].exec(given), time = day && /^(?:[ T](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?)?$/.exec(given.slice(day[0].length));
      if (!time) continue;
      var date = new IsoDate(__parseDate(day[0], forms[i][1]));
      return date.setHours(time[1] || 0, time[2] || 0, 0, Math.round((time[3] || 0) * 1000));
    }
    return IsoDate.parse(given);
  }
  global.Date = function (a, b, c, d, e, f, g) {
    if (!(this instanceof IsoDate)) return new IsoDate().toString();
    if (arguments.length < 2) return arguments.length === 0 ? new IsoDate() : new IsoDate(typeof a === 'string' ? parseDate(a) : +a);
    return new IsoDate(a, b, c === undefined ? 1 : c, d || 0, e || 0, f || 0, g || 0);
  };
  Date.prototype = IsoDate.prototype;
  Date.now = function () { return Math.floor(IsoDate.now()); };
  Date.UTC = IsoDate.UTC;
  Date.parse = function (given) { return parseDate(String(given)); };

  var strings = String.prototype;
  method(strings, 'equals', function (other) { return String(this) === String(other); });
  method(strings, 'equalsIgnoreCase', function (other) { return this.toLowerCase() === String(other).toLowerCase(); });
  method(strings, 'contains', function (other) { return this.indexOf(other) >= 0; });
  method(strings, 'isEmpty', function () { return this.length === 0; });
  method(strings, 'matches', function (pattern) { return __groups(String(this), pattern) !== 'null'; });
  method(strings, 'replaceAll', function (pattern, by) { return __replace(String(this), pattern, by); });
  method(strings, 'replaceFirst', function (pattern, by) { return __replace(String(this), pattern, by, true); });

  h.ltrim = text(function (s) { return s.replace(/^[ \t-\r]+/, ''); });
  h.rtrim = text(function (s) { return s.replace(/[ \t-\r]+$/, ''); });
  h.trim = text(function (s) { return s.trim(); });
  h.upper = text(function (s) { return s.toUpperCase(); });
  h.lower = text(function (s) { return s.toLowerCase(); });
  h.initCap = text(function (s) { return s.toLowerCase().replace(/(^|\s)\S/g, function (c) { return c.toUpperCase(); }); });
  h.getDigitsOnly = text(function (s) { return s.replace(/\D/g, ''); });
  h.removeDigits = text(function (s) { return s.replace(/\d/g, ''); });
  h.removeCRLF = text(function (s) { return s.replace(/[\r\n]/g, ''); });
  h.escapeSQL = text(function (s) { return s.replace(/'/g, "''"); });
  h.protectXMLCDATA = text(function (s) { return '<![CDATA[' + s + ']]>'; });
  h.substr = text(function (s, from, count) {
    from = Math.round(from);
    if (!(from >= 0 && from <= s.length)) throw new RangeError('substr: ' + from + ' is outside "' + s + '"');
    return count === undefined ? s.slice(from) : s.slice(from, from + Math.max(Math.round(count), 0));
  });
  function padding(s, filler, size) { return filler === '' ? '' : filler.repeat(Math.max(Math.ceil((Math.trunc(size) - s.length) / filler.length), 0)); }
  h.lpad = guard(3, null, function (s, filler, size) { return padding(String(s), String(filler), size) + String(s); });
  h.rpad = guard(3, null, function (s, filler, size) { return String(s) + padding(String(s), String(filler), size); });
  h.fillString = guard(2, null, function (filler, count) {
    if (String(filler).length !== 1) throw new RangeError('fillString takes one character');
    return String(filler).repeat(count);
  });
  h.indexOf = function (s, part, from) { return s == null ? -1 : String(s).indexOf(part, Math.round(from || 0)); };
  h.getOcuranceString = function (s, part) { return s == null || !part ? 0 : String(s).split(part).length - 1; };
  h.replace = guard(2, null, function (s) {
    for (var i = 1; i + 1 < arguments.length; i += 2) s = __replace(String(s), String(arguments[i]), String(arguments[i + 1]));
    return s;
  });
  h.str2RegExp = guard(2, null, function (s, pattern) {
    var groups = JSON.parse(__groups(String(s), String(pattern)));
    return groups && groups.length > 0 ? groups : null;
  });
  h.isRegExp = guard(2, null, function (s) {
    for (var i = 1; i < arguments.length; i++) if (__groups(String(s), String(arguments[i])) !== 'null') return i;
    return -1;
  });
  h.decode = guard(2, null, function (value) {
    for (var i = 1; i + 1 < arguments.length; i += 2) if (arguments[i] === value) return arguments[i + 1];
    return arguments.length % 2 === 0 ? arguments[arguments.length - 1] : value;
  });

  var entities = {'"': 'quot', '&': 'amp', '<': 'lt', '>': 'gt'}, characters = {apos: "'"};
  ('nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3 acute micro para ' +
   'middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute ' +
   'Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute ' +
   'THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde ' +
   'ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute thorn yuml').split(' ').forEach(function (name, i) {
    entities[String.fromCharCode(160 + i)] = name;
  });
  'ndash:8211 mdash:8212 lsquo:8216 rsquo:8217 ldquo:8220 rdquo:8221 bull:8226 hellip:8230 euro:8364 trade:8482'.split(' ').forEach(function (pair) {
    entities[String.fromCharCode(pair.split(':')[1])] = pair.split(':')[0];
  });
  Object.keys(entities).forEach(function (c) { characters[entities[c]] = c; });
  function escaper(special, name) {
    return text(function (s) { return s.replace(special, function (c) { return '&' + (name(c) || '#' + c.codePointAt(0)) + ';'; }); });
  }
  method(strings, 'codePointAt', function (i) {
    var high = this.charCodeAt(i), low = this.charCodeAt(i + 1);
    return high >> 10 === 54 && low >> 10 === 55 ? (high - 0xD800) * 1024 + low + 0x2400 : high;
  });
  h.escapeHtml = escaper(/[\uD800-\uDBFF].|["&<>\u0080-\uFFFF]/g, function (c) { return entities[c]; });
  h.escapeXml = escaper(/[\uD800-\uDBFF].|["'&<>\u0080-\uFFFF]/g, function (c) { return c === "'" ? 'apos' : c < '~' && entities[c]; });
  function unescaper(pattern) {
    return text(function (s) {
      return s.replace(pattern, function (whole, name) {
        if (name[0] === '#') return String.fromCodePoint(Number('0' + name.slice(1)));
        return characters.hasOwnProperty(name) ? characters[name] : whole;
      });
    });
  }
  h.unEscapeHtml = unescaper(/&(#\d+|#x[\da-f]+|\w+);/gi);
  h.unEscapeXml = unescaper(/&(#\d+|#x[\da-fA-F]+|amp|lt|gt|quot|apos);/g);

  h.abs = guard(1, NaN, Math.abs);
  h.ceil = guard(1, NaN, Math.ceil);
  h.floor = guard(1, NaN, Math.floor);
  h.trunc = guard(1, null, Math.floor);
  h.num2str = guard(1, null, function (n, mask, locale) {
    if (isNaN(n)) throw new TypeError('num2str: ' + n + ' is not a number');
    return __formatNumber(Number(n), mask === undefined ? '#,##0.###' : mask, locale);
  });
  h.str2num = guard(1, NaN, function (s, mask, locale) {
    return mask === undefined ? __parseNumber(String(s).replace(/^\s+/, ''), '#,##0.###') : __parseNumber(String(s), mask, locale);
  });
  h.isNum = guard(1, null, function (n) { return !isNaN(n); });
  h.isDate = guard(1, null, function (date) { return date instanceof Date; });
  h.isEmpty = function (s) {
    if (s === undefined) throw new TypeError('isEmpty: the value is undefined');
    return s === null || String(s) === '';
  };
  h.isMailValid = function (s) { return s != null && /@/.test(s) && /\./.test(s); };
  h.isCodepage = guard(2, null, function (s, name) { return __fitsEncoding(String(s), name); });
  h.LuhnCheck = function (s) {
    return /^\d*$/.test(s) && String(s).split('').reverse().reduce(function (sum, digit, i) {
      return sum + (i % 2 === 0 ? +digit : digit * 2 - (digit > 4 ? 9 : 0));
    }, 0) % 10 === 0;
  };

  h.date2str = guard(1, null, function (date, mask, locale, zone) { return __formatDate(copy(date), mask || 'M/d/yy h:mm a', locale, zone); });
  h.str2date = guard(1, null, function (s, mask, locale, zone) { return new __JavaDate(__parseDate(String(s), mask || 'M/d/yy h:mm a', locale, zone)); });
  h.year = part(function (date) { return date.getFullYear(); });
  h.month = part(function (date) { return date.getMonth(); });
  h.quarter = part(function (date) { return Math.floor(date.getMonth() / 3) + 1; });
  h.week = part(function (date) { return field(date, 'w'); });
  h.getDayNumber = part(function (date, kind) {
    kind = String(kind).toLowerCase();
    return kind === 'w' ? date.getDay() + 1 : field(date, {m: 'd', wm: 'F'}[kind] || 'D');
  });
  h.isWorkingDay = guard(1, null, function (date) { return !weekend(copy(date)); });
  h.getNextWorkingDay = guard(1, null, function (date) { return addWorkingDays(copy(date), 1); });
  h.dateAdd = guard(3, null, function (date, unit, count) {
    date = copy(date); unit = String(unit).toLowerCase(); count = Math.trunc(count);
    if (unit === 'y' || unit === 'm') return addMonths(date, unit === 'y' ? count * 12 : count);
    if (unit === 'd' || unit === 'w') return addDays(date, unit === 'w' ? count * 7 : count);
    if (unit === 'wd') return addWorkingDays(date, count);
    return new __JavaDate(date.getTime() + count * ({hh: 3600000, mi: 60000, ss: 1000}[unit] || 0));
  });
  h.dateDiff = guard(3, NaN, function (from, to, unit) {
    from = copy(from); to = copy(to); unit = String(unit).toLowerCase();
    var years = to.getFullYear() - from.getFullYear(), days = 0, step = to < from ? 1 : -1;
    if (unit === 'y' || unit === 'm') return unit === 'y' ? years : years * 12 + to.getMonth() - from.getMonth();
    if (unit !== 'wd') return Math.trunc((clock(to) - clock(from)) / ({w: 7 * DAY, hh: 3600000, mi: 60000, ss: 1000}[unit] || DAY)) + 0;
    for (; (clock(from) - clock(to)) * step > 0; addDays(to, step)) if (!weekend(to)) days++;
    return days;
  });
  h.truncDate = guard(2, null, function (date, level) {
    if (!(level >= 0 && level <= 5)) throw new RangeError('truncDate: the level is 0 to 5');
    date = copy(date);
    ['Milliseconds', 'Seconds', 'Minutes', 'Hours', 'Date', 'Month'].slice(0, level + 1).forEach(function (name) {
      date['set' + name](name === 'Date' ? 1 : 0);
    });
    return date;
  });
  h.getFiscalDate = guard(2, null, function (date, start) {
    var days = Math.trunc((date.getTime() - __parseDate(start + date.getFullYear(), 'dd.MM.yyyy')) / DAY);
    return copy(new Date(date.getFullYear() + 1, 0, 1 + days));
  });

  // The numbers are those of FileFact.
  h.fileExists = h.isFile = function (name) { return __fileFact(name, 3) === 'file'; };
  h.isFolder = function (name) { return __fileFact(name, 3) === 'folder'; };
  h.getShortFilename = function (name) { return __fileFact(name, 1); };
  h.getParentFoldername = function (name) { return __fileFact(name, 2); };
  h.getFileSize = function (name) { return __fileFact(name, 9) || 0; };
  h.getFileExtension = function (name) { return __fileFact(name, 10); };
  h.getLastModifiedTime = function (name, mask) {
    var millis = __fileFact(name, 8);
    return millis === null ? null : __formatDate(millis, mask || 'yyyy-MM-dd');
  };

  var read = loadFileContent, get = getVariable, set = setVariable, evaluate = eval;
  h.LoadScriptFile = function () { for (var i = 0; i < arguments.length; i++) evaluate(read(arguments[i])); };
  h.LoadScriptFromTab = function () { for (var i = 0; i < arguments.length; i++) evaluate(global[arguments[i]]); };
  h.getEnvironmentVar = function (name) { return get(name, ''); };
  h.setEnvironmentVar = function (name, value) { set(name, value, 's'); };
  h.getTransformationName = function () { return global._TransformationName_; };
  h.writeToLog = function (level, message) { arguments.length < 2 ? __log('d', String(level)) : __log(level, String(message)); };
  h.print = h.println = function () { __log('b', Array.prototype.map.call(arguments, String).join('')); };
  h.Alert = function () { return ''; };

  global.__helpers = h;
  Object.keys(h).forEach(function (name) { global[name] = h[name]; });
})(this);)js";
}

}  // namespace etl::kettle
