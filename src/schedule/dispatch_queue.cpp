#include "schedule/dispatch_queue.hpp"

namespace etl {

void DispatchQueue::leave_line(const Entry& entry) {
  const auto line = lines_.find(entry.parked_at);
  line->second.erase(entry.ticket);
  if (line->second.empty()) lines_.erase(line);
}

void DispatchQueue::push(JobId id, Date date, int priority) {
  Entry entry{{-priority, date, ++tickets_, id}, "", 0};
  if (const auto old = entries_.find(id); old != entries_.end()) {
    leave_line(old->second);
    if (old->second.ticket.date == date) {
      entry.ticket.number = old->second.ticket.number;
      entry.parkings = old->second.parkings;
    }
  }
  lines_[""].insert(entry.ticket);
  entries_[id] = entry;
}

void DispatchQueue::remove(JobId id) {
  const auto entry = entries_.find(id);
  if (entry == entries_.end()) return;
  leave_line(entry->second);
  entries_.erase(entry);
}

int DispatchQueue::park(JobId id, const Resource& resource) {
  Entry& entry = entries_.at(id);
  leave_line(entry);
  entry.parked_at = resource.name;
  lines_[resource.name].insert(entry.ticket);
  return ++entry.parkings;
}

void DispatchQueue::loosen(const std::vector<Resource>& freed) {
  for (const Resource& resource : freed) {
    if (lines_.contains(resource.name)) loosened_[resource.name] = resource;
  }
}

std::optional<RunKey> DispatchQueue::best(const Capacity& capacity) {
  std::optional<Ticket> first;
  if (const auto main = lines_.find(""); main != lines_.end()) first = *main->second.begin();
  for (auto each = loosened_.begin(); each != loosened_.end();) {
    std::optional<Ticket> taker;
    if (const auto line = lines_.find(each->first); line != lines_.end()) {
      const Ticket& head = *line->second.begin();
      if (capacity.available(each->second, head.job)) taker = head;
      // What the head cannot have may be kept for someone further back.
      for (const JobId id : taker ? std::vector<JobId>{} : capacity.holders(each->first)) {
        const auto entry = entries_.find(id);
        if (entry != entries_.end() && entry->second.parked_at == each->first && capacity.available(each->second, id)) {
          taker = entry->second.ticket;
        }
      }
    }
    if (taker && (!first || *taker < *first)) first = taker;
    each = taker ? std::next(each) : loosened_.erase(each);
  }
  return first ? std::optional(RunKey{first->job, first->date}) : std::nullopt;
}

}  // namespace etl
