#include "server/query/front/front_reader.h"

#include <re2/re2.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/field_error.h"
#include "base/status_macros.h"
#include "server/query/front/front_view.h"
#include "server/query/listing/page_request.h"
#include "server/query/listing/sortable_text.h"
#include "server/spec/limits.h"

namespace natgrad::server {
namespace {

// A member's values and id, which compare in the order of the front.
using MemberKey = std::pair<std::string, int64_t>;

MemberKey KeyOfMember(const FrontMember& member) {
  return {SortableText(member.values), member.id};
}

// Where a page ended: in which held copy, and at which member.
struct FrontPlace {
  std::string Text() const { return absl::StrCat(handle, " ", last.first, " ", last.second); }

  uint64_t handle = 0;
  MemberKey last;
};

// Returns nothing for the first page.
absl::StatusOr<std::optional<FrontPlace>> ParseFrontPlace(const std::string& text) {
  if (text.empty()) return std::nullopt;
  static const LazyRE2 kPlace = {R"((\d+) ([0-9a-f]+) (\d+))"};
  FrontPlace place;
  if (!RE2::FullMatch(text, *kPlace, &place.handle, &place.last.first, &place.last.second)) {
    return FieldError("page_token", "is damaged");
  }
  return place;
}

size_t PositionAfter(const std::optional<FrontPlace>& place, const FrontCopy& front) {
  if (!place) return 0;
  return std::ranges::upper_bound(front.members, place->last, {}, KeyOfMember) -
         front.members.begin();
}

// A member's trial is missing if the session was deleted after its front was copied.
absl::Status ExplainFailedRead(absl::Status failure, StoreReader& store, const SessionRow& row) {
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<StatusRow> status, store.FindStatus(row.key));
  return status ? std::move(failure) : SessionNotFound(row.id);
}

}  // namespace

absl::StatusOr<v1::Front> FrontReader::Read(StoreReader& store, const SessionRow& row,
                                            const v1::GetFrontRequest& request,
                                            const CopyFront& copy_front) {
  NATGRAD_ASSIGN_OR_RETURN(const auto definition, ParseStored<storage::Definition>(row.definition));
  const std::string uid = UidOf(definition);
  NATGRAD_RETURN_IF_ERROR(RequireSameUid(uid, request.session_uid()));
  if (request.spread() && !request.page_token().empty()) {
    return FieldError("page_token", "must be unset with spread, which gives only one page");
  }
  const int page_size = request.page_size() == 0 ? kMaxPageSize : request.page_size();
  NATGRAD_ASSIGN_OR_RETURN(const PageRequest wanted,
                           PageRequest::Parse(page_size, request.page_token(), "front " + uid));
  NATGRAD_ASSIGN_OR_RETURN(const std::optional<FrontPlace> after, ParseFrontPlace(wanted.after));

  HeldFronts::Front front = after ? held_.Find(after->handle) : nullptr;
  const bool is_held = front != nullptr;
  if (!is_held) {
    NATGRAD_ASSIGN_OR_RETURN(FrontCopy copy, copy_front(uid));
    front = std::make_shared<const FrontCopy>(std::move(copy));
  }

  const Goal goal(definition.spec());
  const FrontView view(goal, *front, History(store, row.key));
  const size_t first = PositionAfter(after, *front);
  v1::Front page;
  absl::Status read = request.spread() ? view.AddSpreadMembers(wanted.limit, page)
                                       : view.AddMembersFrom(first, wanted.limit, page);
  if (!read.ok()) return ExplainFailedRead(std::move(read), store, row);
  page.set_size(std::ssize(front->members));
  if (!after) view.AddSummary(page);

  const size_t end = first + page.members_size();
  if (!request.spread() && end < front->members.size()) {
    const FrontPlace place{is_held ? after->handle : held_.Hold(front),
                           KeyOfMember(front->members[end - 1])};
    page.set_next_page_token(wanted.TokenAfter(place.Text()));
  } else if (is_held) {
    held_.Release(after->handle);
  }
  return page;
}

}  // namespace natgrad::server
