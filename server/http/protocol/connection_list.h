// Tracks connections by state, so that the server can count them and close the oldest.
#pragma once

#include <list>

namespace natgrad::server {

class HttpConnection;

// The connections that are in some state, oldest first.
class ConnectionList {
 public:
  // A connection's entry in at most one list, which it leaves on destruction.
  class Membership {
   public:
    explicit Membership(HttpConnection& connection) : connection_(connection) {}
    Membership(const Membership&) = delete;
    Membership& operator=(const Membership&) = delete;
    ~Membership() { Leave(); }

    void MoveToEndOf(ConnectionList& list) {
      Leave();
      entry_ = list.connections_.insert(list.connections_.end(), &connection_);
      list_ = &list;
    }

    void Leave() {
      if (list_ != nullptr) list_->connections_.erase(entry_);
      list_ = nullptr;
    }

    bool IsIn(const ConnectionList& list) const { return list_ == &list; }

   private:
    HttpConnection& connection_;
    ConnectionList* list_ = nullptr;
    std::list<HttpConnection*>::iterator entry_;
  };

  size_t size() const { return connections_.size(); }
  HttpConnection& oldest() const { return *connections_.front(); }
  // A copy, since acting on a connection may take it off the list.
  std::list<HttpConnection*> all() const { return connections_; }

 private:
  std::list<HttpConnection*> connections_;
};

}  // namespace natgrad::server
