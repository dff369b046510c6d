#pragma once

#include <deque>
#include <vector>

#include "kettle/step.hpp"

namespace etl::kettle {

// The steps and hops that a transformation runs, with those of its mappings in their place. It must outlive its graph.
class Plan {
 public:
  struct Node {
    Run* run = nullptr;
    Element xml;
    std::string name;  // within its own file
    int copies = 1;
    bool distributes = true;
    Element on_error;  // its entry under step_error_handling, if that is enabled
    Renames renames;
  };
  // The labels are the names by which each end's own file knows the other end, which may be a mapping.
  struct Hop {
    std::size_t from = 0;
    std::size_t to = 0;
    std::string from_label;
    std::string to_label;
  };

  explicit Plan(Run& run) { read(run, 0); }

  // Translates the steps and wires them. What stands in the way is recorded on the transformation's root.
  flow::Graph translate();

 private:
  // The steps of a file by name, and the part of a hop that a step or a mapping has at either end.
  using Names = std::map<std::string, std::size_t>;
  struct Ends {
    // A step outside, or none for any, and the node that meets it.
    std::vector<std::pair<std::string, std::size_t>> entries;
    std::vector<std::pair<std::string, std::size_t>> exits;
  };

  Names read(Run& run, int depth);
  std::size_t add_node(Run& run, const Element& xml);
  std::optional<Ends> read_mapping(Run& run, const Element& xml, int depth);
  std::optional<std::size_t> mapping_end(const Names& inner, std::string_view type, const std::string& name) const;

  std::vector<Node> nodes_;
  std::vector<Hop> hops_;
  std::deque<Run> mappings_;
  std::vector<std::pair<Element, Element>> calls_;  // each mapping step, after those within it, and what it calls
  std::deque<Step> steps_;
};

// The file that a step calls. In a check there is none if only a run can tell which; one that is missing or malformed
// is an obstacle.
Element load_called(const Run& run, const Element& step, std::string_view name_tag, std::string_view extension);
// The scope of a transformation that a step calls, by the step's element `parameters`.
std::shared_ptr<Variables> called_scope(const Run& run, const Element& parameters, const Element& called,
                                        ParameterMap given);
// Records the obstacles of `called` as the step's.
void adopt_obstacles(const Element& step, const Element& called);

}  // namespace etl::kettle
