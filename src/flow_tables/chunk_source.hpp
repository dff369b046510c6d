#pragma once

#include "flow_tables/link.hpp"
#include "loading/load.hpp"
#include "loading/mapping.hpp"
#include "loading/typed_source.hpp"

namespace etl::flow {

// Gives stored chunks to a load, and collects what it rejects.
class ChunkSource final : public data::TypedSource, public data::LoadObserver {
 public:
  // Unless it is tolerant, the first reject fails the load.
  ChunkSource(const ChunkStore& store, const Schema& fields, SpellerMaker speller, bool tolerant)
      : store_(store), fields_(fields), make_speller_(std::move(speller)), tolerant_(tolerant) {}

  // From now on it gives only the rows whose last column, which is none of the fields, holds this name.
  void choose(std::string table);
  // By the row's place in the store, from 0.
  const std::map<std::int64_t, RowFault>& faults();

  std::vector<std::string> names() override { return data::field_names(fields_); }
  void start(std::size_t width) override;
  bool next(data::TextRows& rows, std::vector<data::Reject>& rejects) override;
  bool next_typed(data::Batch& batch) override;
  std::string origin() const override { return {}; }
  data::Reject locate(std::size_t row) override { return {.line = first_ + given_[row]}; }
  std::optional<std::int64_t> total_bytes() const override { return store_.footprint(); }
  std::int64_t bytes_read() const override;

  void mapped(const data::Mapping& mapping) override;
  void rejected(data::Reject reject) override;
  void forget_rejects() override { latest_.clear(); }

 private:
  // Takes the next chunk that has any row to give, unless the one in hand is still to be given.
  bool advance();
  void spell(std::size_t field, data::TextRows& rows);

  const ChunkStore& store_;
  const Schema& fields_;
  SpellerMaker make_speller_;
  bool tolerant_;
  std::string chosen_;
  std::vector<data::ColumnRule> rules_;
  std::vector<Speller> spellers_;  // none for a field that goes nowhere
  std::size_t next_ = 0;
  std::size_t typed_from_ = 0;  // the chunks before it go through text
  std::int64_t first_ = 0;      // the place of the chunk in hand
  Chunk chunk_;
  RowList given_;
  bool waiting_ = false;            // the chunk in hand has yet to be given
  std::vector<std::string> texts_;  // of each field's values that the chunk does not hold as they are
  std::map<std::int64_t, RowFault> latest_;
  std::map<std::int64_t, RowFault> faults_;
};

}  // namespace etl::flow
