import type { ListingPaging } from "../page";

export interface GraphRequest extends ListingPaging {
  readonly target?: string;
}
