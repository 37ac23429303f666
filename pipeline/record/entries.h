// The record's lists of files, to and from the store; and the journal, which lists each file before the file gets its
// name, so that none is forgotten after a kill.
#pragma once

#include "pipeline/record/provenance.h"
#include "pipeline/store/store.h"

bool entries_are_whole(const json_t *record);
// Writes `outputs` and `earlier`, as the last members of a JSON object.
bool entries_write(Sink *sink, const Store *store);
// Each output's key by its path, for a record.
json_t *entries_keys(const Plan *plan);
// The facts that the outputs' stages have given, for the top level of a record. A fact that several stages give becomes
// a mapping by stage name.
json_t *entries_facts(const Store *store);
// Returns the facts that belong to one of the record's outputs, as a new object, or NULL if it has none.
json_t *entry_facts(const json_t *record, const json_t *entry);
// Puts the record's outputs in the store as finished files if they match, or in any case if `trusts_keys`. The rest,
// and the journal's files, become earlier ones. Either JSON may be NULL.
void entries_fill_store(const json_t *record, const json_t *journal, Store *store, bool trusts_keys);
// The files of both that still exist, each with its `source`: the `earlier` list of a record that has no store.
json_t *entries_left(const json_t *record, const json_t *journal, const char *folder);
// Moves to OLD_FOLDER the unchanged files that the job's own config file wrote, and that the job neither gives nor
// reads: earlier files under an output's path, and the summary of a sweep that is gone.
void entries_retire(Store *store, const Provenance *provenance);

// A sweep's summary as an entry.
json_t *summary_entry(Digest digest);
// Whether the record has a summary's entry with this digest.
bool entries_hold_summary(const json_t *record, Digest digest);

// These three need lock_records.
bool journal_add(const Store *store, const Node *node, const Item *file, Error *error);
// Returns a list of entries.
json_t *journal_read(const char *folder);
// For when a record holds all the entries.
void journal_remove(const char *folder);
