#include "kettle_script/helpers.hpp"

namespace etl::kettle {

// What stands in for Kettle's descriptions of rows, for its step, and for the values of its compatibility mode.
std::string_view row_objects_code() {
  return R"js((function (global) {
  var h = __helpers, get = getVariable, set = setVariable;
  var TYPES = ['None', 'Number', 'String', 'Date', 'Boolean', 'Integer', 'BigNumber', 'Serializable', 'Binary', 'Timestamp'];
  global.CONTINUE_TRANSFORMATION = 0;
  global.SKIP_TRANSFORMATION = 1;
  global.ABORT_TRANSFORMATION = -1;
  global.ERROR_TRANSFORMATION = -2;

  function Described() {}
  Described.prototype = {
    getName: function () { return this.name; },
    getTypeDesc: function () { return this.type; },
    getType: function () { return TYPES.indexOf(this.type); },
    getLength: function () { return this.size; },
    getPrecision: function () { return this.precision; },
    isNumeric: function () { return /Number|Integer/.test(this.type); }
  };
  TYPES.forEach(function (type) { Described.prototype['is' + type] = function () { return this.type === type; }; });

  function describe(json) {
    var fields = JSON.parse(json).map(function (field) { return Object.setPrototypeOf(field, Described.prototype); });
    var names = fields.map(function (field) { return field.name; });
    var lowered = names.map(function (name) { return name.toLowerCase(); });
    function place(name) { return lowered.indexOf(String(name).toLowerCase()); }
    function value(row, which) { return row[typeof which === 'number' ? which : place(which)]; }
    return {
      size: function () { return fields.length; },
      indexOfValue: place,
      getFieldNames: function () { return names.slice(); },
      getValueMeta: function (i) { return fields[i] || null; },
      searchValueMeta: function (name) { return fields[place(name)] || null; },
      getString: function (row, which) { return __printField(typeof which === 'number' ? which : place(which), value(row, which)); },
      getInteger: value, getNumber: value, getBigNumber: value, getDate: value, getBoolean: value,
      isNull: function (row, which) { return value(row, which) == null || value(row, which) === ''; }
    };
  }
  var input = global.rowMeta = describe(__inputFields), output = describe(__outputFields);
  global.getInputRowMeta = function () { return input; };
  global.getOutputRowMeta = function () { return output; };
  global.createRowCopy = function (size) {
    var copy = global.row.slice(0, size);
    while (copy.length < size) copy.push(null);
    return copy;
  };

  var count = getProcessCount, name = __stepName;
  function scope(title, reach) {
    return {getName: function () { return title; }, environmentSubstitute: __expand,
            getVariable: function (key, fallback) { var value = get(key, '\0'); return value !== '\0' ? value : fallback === undefined ? null : fallback; },
            setVariable: function (key, value) { set(key, value, reach); }};
  }
  var step = global._step_ = scope(name, 'n');
  step.getStepname = step.getName;
  step.getTrans = step.getTransMeta = function () { return scope(_TransformationName_, 'n'); };
  step.getLinesRead = function () { return count('r'); };
  step.getLinesWritten = function () { return count('w'); };
  'Error:e Minimal:m Basic:b Detailed:l Debug:d Rowlevel:r'.split(' ').forEach(function (pair) {
    step['log' + pair.split(':')[0]] = function (message) { __log(pair.split(':')[1], String(message)); };
  });

  // Its methods change it in place, as in Kettle 2.
  function Value(position, value) {
    var field = input.getValueMeta(position);
    this.name = field.name; this.type = field.type; this.size = field.size; this.precision = field.precision;
    this.__value = value;
  }
  var v = Value.prototype = new Described(), STANDARD = 'yyyy/MM/dd HH:mm:ss.SSS';
  global.__Value = Value;
  function bare(value) { return value instanceof Value ? value.__value : value; }
  v.isNull = function () { return this.__value === null; };
  v.isEmpty = function () { return this.__value === null || this.__value === ''; };
  v.getString = function () {
    var value = this.__value;
    if (value === null) return null;
    if (value instanceof Date) return __formatDate(value, STANDARD);
    return typeof value === 'boolean' ? (value ? 'Y' : 'N') : this.type === 'Number' ? __javaDouble(value) : String(value);
  };
  v.toString = function () { return this.isNull() ? '' : this.getString(); };
  v.getNumber = v.getBigNumber = function () { return Number(this.__value) || 0; };
  v.getInteger = function () { return this.type === 'Integer' ? this.__value || 0 : Math.round(this.getNumber()); };
  v.getBoolean = function () { return this.type === 'String' ? /^(y|yes|true|1)$/i.test(this.__value) : Boolean(this.__value); };
  v.getDate = function () {
    return this.isNull() ? null : this.type === 'String' ? h.str2date(this.__value, STANDARD) : new __JavaDate(Number(this.__value));
  };
  v.setValue = function (value) {
    value = bare(value);
    var type = typeof value;
    this.__value = value === undefined ? null : value;
    this.__changed = true;
    if (value instanceof Date) this.type = 'Date';
    if (type === 'string' || type === 'boolean') this.type = type === 'string' ? 'String' : 'Boolean';
    if (type === 'number' && (this.type !== 'Integer' || value % 1 !== 0)) this.type = 'Number';
    return this;
  };
  v.setNull = function (yes) { return yes === false ? this : this.setValue(null); };
  v.Clone = v.clone = function () {
    var copy = Object.create(v), self = this;
    Object.keys(self).forEach(function (key) { copy[key] = self[key]; });
    return copy;
  };
  v.equals = function (other) { return String(this.__value).toLowerCase() === String(bare(other)).toLowerCase(); };
  function changes(getter, works) {
    Object.keys(works).forEach(function (name) {
      v[name] = function (a, b, c, d) { return this.isNull() ? this : this.setValue(works[name](this[getter](), bare(a), bare(b), c, d)); };
    });
  }
  function padded(s, filler, size, left) {
    if (size === undefined) { size = filler; filler = ' '; }
    return s.length > size ? s.slice(0, size) : (left ? h.lpad : h.rpad)(s, filler, size);
  }
  function symbols(decimal) { return decimal === ',' ? 'de' : undefined; }
  changes('getString', {
    trim: h.trim, ltrim: h.ltrim, rtrim: h.rtrim, upper: h.upper, lower: h.lower, initcap: h.initCap,
    length: function (s) { return s.length; },
    substr: function (s, from, to) { return to === undefined || to < 0 ? s.substring(from) : s.substring(from, to); },
    rightstr: function (s, count) { return count <= 0 ? '' : s.slice(-count); },
    replace: function (s, part, by) { return s.split(part).join(by); },
    lpad: function (s, filler, size) { return padded(s, filler, size, true); },
    rpad: function (s, filler, size) { return padded(s, filler, size, false); },
    str2num: function (s, mask, decimal) { return h.str2num(s, mask || '#,##0.###', symbols(decimal)); },
    str2dat: function (s, mask) { return h.str2date(s, mask); }
  });
  changes('getNumber', {
    abs: Math.abs, ceil: Math.ceil, floor: Math.floor, sqrt: Math.sqrt, sign: Math.sign, power: Math.pow, trunc: Math.floor,
    round: function (n, digits) { var scale = Math.pow(10, digits || 0); return Math.round(n * scale) / scale; },
    minus: function (a, b) { return a - b; }, multiply: function (a, b) { return a * b; },
    divide: function (a, b) { return a / b; }, mod: function (a, b) { return a % b; },
    num2str: function (n, mask, decimal) { return h.num2str(n, mask, symbols(decimal)); }
  });
  v.plus = function (other) { return this.setValue(this.__value + bare(other)); };
  changes('getDate', {
    dat2str: function (date, mask) { return h.date2str(date, mask); },
    add_days: function (date, days) { return h.dateAdd(date, 'd', days); },
    add_months: function (date, months) { return h.dateAdd(date, 'm', months); },
    first_day: function (date) { date.setDate(1); return date; },
    last_day: function (date) { date.setMonth(date.getMonth() + 1, 0); return date; }
  });
})(this);)js";
}

}  // namespace etl::kettle
