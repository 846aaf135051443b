/* The report on COM1: one record a line, a name and then key=value fields. */
#ifndef TIMER18_REPORT_H
#define TIMER18_REPORT_H

/* Writes one record, formatted as by text_format: report("score points=%d who=%s", 7, name).
 * Text from %s and %c is quoted and escaped as needed, so it cannot forge a field or a record.
 * Waits for the port only when 15 KiB are queued. Safe in a handler. */
void report(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
