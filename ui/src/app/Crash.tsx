import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button, Empty } from "@/kit";

/** Keeps a fault in one screen from blanking the whole window. */
export class Crash extends Component<{ children: ReactNode }, { fault?: string }> {
  override state: { fault?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { fault: String(error) };
  }

  override render() {
    if (!this.state.fault) return this.props.children;
    const reload = <Button onClick={() => location.reload()}>Reload</Button>;
    return (
      <Empty icon={CircleAlert} title="This screen could not be shown." actions={reload}>
        {this.state.fault}
      </Empty>
    );
  }
}
