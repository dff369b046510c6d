/* An ODBC driver with no database. It does what the standard allows, and none of the tested drivers does.
 *
 * Every query gives one value, in pieces and with no length told. "CALL" changes no row and then fails. An array of
 * parameters fails in its second result. With "Transactions=none" in the connection string it has none. */

#include <sql.h>
#include <sqlext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kValueBytes = 10000 };

typedef struct {
  int without_transactions;
  int is_query;
  int fetched;
  int fails_later;
  int failed;
  SQLLEN given;
} Handle;

SQLRETURN SQLAllocHandle(SQLSMALLINT, SQLHANDLE, SQLHANDLE* output) {
  *output = calloc(1, sizeof(Handle));
  return SQL_SUCCESS;
}

SQLRETURN SQLFreeHandle(SQLSMALLINT, SQLHANDLE handle) {
  free(handle);
  return SQL_SUCCESS;
}

SQLRETURN SQLDriverConnect(SQLHDBC hdbc, SQLHWND, SQLCHAR* in, SQLSMALLINT, SQLCHAR*, SQLSMALLINT, SQLSMALLINT*,
                           SQLUSMALLINT) {
  ((Handle*)hdbc)->without_transactions = strstr((const char*)in, "Transactions=none") != NULL;
  return SQL_SUCCESS;
}

SQLRETURN SQLGetInfo(SQLHDBC handle, SQLUSMALLINT info, SQLPOINTER value, SQLSMALLINT bufferlength, SQLSMALLINT*) {
  if (info == SQL_TXN_CAPABLE) {
    *(SQLUSMALLINT*)value = ((Handle*)handle)->without_transactions ? SQL_TC_NONE : SQL_TC_ALL;
  } else if (info == SQL_DBMS_NAME || info == SQL_DRIVER_ODBC_VER) {
    snprintf(value, bufferlength, "%s", info == SQL_DBMS_NAME ? "Nothing" : "03.00");
  } else {
    return SQL_ERROR;
  }
  return SQL_SUCCESS;
}

SQLRETURN SQLExecDirect(SQLHSTMT handle, SQLCHAR* text, SQLINTEGER) {
  Handle* self = handle;
  self->is_query = strncmp((const char*)text, "SELECT", 6) == 0;
  self->fails_later = strncmp((const char*)text, "CALL", 4) == 0;
  return self->fails_later ? SQL_NO_DATA : SQL_SUCCESS;
}

SQLRETURN SQLSetStmtAttr(SQLHSTMT handle, SQLINTEGER attribute, SQLPOINTER, SQLINTEGER) {
  if (attribute == SQL_ATTR_PARAMSET_SIZE) ((Handle*)handle)->fails_later = 1;
  return SQL_SUCCESS;
}

SQLRETURN SQLMoreResults(SQLHSTMT hstmt) {
  Handle* self = hstmt;
  self->failed = self->fails_later;
  return self->failed ? SQL_ERROR : SQL_NO_DATA;
}

SQLRETURN SQLGetDiagRec(SQLSMALLINT, SQLHANDLE handle, SQLSMALLINT number, SQLCHAR* state, SQLINTEGER* native,
                        SQLCHAR* text, SQLSMALLINT bufferlength, SQLSMALLINT* length) {
  if (number > 1 || !((Handle*)handle)->failed) return SQL_NO_DATA;
  memcpy(state, "HY000", 6);
  *native = 0;
  *length = (SQLSMALLINT)snprintf((char*)text, bufferlength, "a later result failed");
  return SQL_SUCCESS;
}

SQLRETURN SQLGetDiagField(SQLSMALLINT, SQLHANDLE, SQLSMALLINT, SQLSMALLINT, SQLPOINTER, SQLSMALLINT, SQLSMALLINT*) {
  return SQL_NO_DATA;
}

SQLRETURN SQLNumResultCols(SQLHSTMT handle, SQLSMALLINT* count) {
  *count = (SQLSMALLINT)((Handle*)handle)->is_query;
  return SQL_SUCCESS;
}

SQLRETURN SQLDescribeCol(SQLHSTMT, SQLUSMALLINT, SQLCHAR* name, SQLSMALLINT bufferlength, SQLSMALLINT* length,
                         SQLSMALLINT* type, SQLULEN*, SQLSMALLINT*, SQLSMALLINT* nullable) {
  *length = (SQLSMALLINT)snprintf((char*)name, bufferlength, "v");
  *type = SQL_LONGVARCHAR;
  *nullable = SQL_NULLABLE;
  return SQL_SUCCESS;
}

SQLRETURN SQLFetch(SQLHSTMT handle) { return ((Handle*)handle)->fetched++ == 0 ? SQL_SUCCESS : SQL_NO_DATA; }

SQLRETURN SQLGetData(SQLHSTMT handle, SQLUSMALLINT, SQLSMALLINT, SQLPOINTER value, SQLLEN bufferlength, SQLLEN* ind) {
  Handle* self = handle;
  SQLLEN size = 0;
  for (; size < bufferlength - 1 && self->given < kValueBytes; ++size)
    ((char*)value)[size] = (char)('0' + self->given++ % 10);
  ((char*)value)[size] = 0;
  *ind = self->given < kValueBytes ? SQL_NO_TOTAL : size;
  return self->given < kValueBytes ? SQL_SUCCESS_WITH_INFO : SQL_SUCCESS;
}

SQLRETURN SQLRowCount(SQLHSTMT, SQLLEN* count) {
  *count = -1;
  return SQL_SUCCESS;
}

SQLRETURN SQLBindParameter(SQLHSTMT, SQLUSMALLINT, SQLSMALLINT, SQLSMALLINT, SQLSMALLINT, SQLULEN, SQLSMALLINT,
                           SQLPOINTER, SQLLEN, SQLLEN*) {
  return SQL_SUCCESS;
}

SQLRETURN SQLPrepare(SQLHSTMT, SQLCHAR*, SQLINTEGER) { return SQL_SUCCESS; }
SQLRETURN SQLExecute(SQLHSTMT) { return SQL_SUCCESS; }
SQLRETURN SQLSetEnvAttr(SQLHENV, SQLINTEGER, SQLPOINTER, SQLINTEGER) { return SQL_SUCCESS; }
SQLRETURN SQLSetConnectAttr(SQLHDBC, SQLINTEGER, SQLPOINTER, SQLINTEGER) { return SQL_SUCCESS; }
SQLRETURN SQLEndTran(SQLSMALLINT, SQLHANDLE, SQLSMALLINT) { return SQL_SUCCESS; }
SQLRETURN SQLDisconnect(SQLHDBC) { return SQL_SUCCESS; }
